"""The description of a model of format 1, as today's format has it.

Format 1 had no card and no checksums. It kept one language and one set of settings for all styles.
"""

from collections.abc import Mapping
from typing import Any


def migrate(header: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Today's `model.json`, and the tables that each of the styles lacks."""
    languages = [header["language"]] * len(header["inventory"]["styles"])
    migrated = {**header, "card": {"name": header["name"]}, "languages": languages}
    return migrated, {"settings": header["additions"], "tagset": {}}
