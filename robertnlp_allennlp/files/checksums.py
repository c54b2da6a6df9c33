"""Checksums that tell a file from a damaged or a changed one. They are no signatures."""

import hashlib
import json
from typing import Any

from xxhash import xxh3_128

from robertnlp_allennlp.files.paths import StrPath


def checksum(path: StrPath) -> str:
    """The XXH3-128 of a file, as `xxhsum -H2` prints it."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()  # type: ignore[arg-type]


def fingerprint(value: Any) -> str:
    """The checksum of anything that JSON can hold."""
    return xxh3_128(json.dumps(value, sort_keys=True).encode()).hexdigest()
