"""Reading and writing the files of this package's fitted parts."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from robertnlp_allennlp.errors import UserError


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    path.write_text(text, encoding="utf-8")


@contextmanager
def reading(source: Path | str) -> Iterator[None]:
    """Turn whatever a missing or damaged model file raises into one line that names it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{source}: {error.strerror or error}") from None
    except (KeyError, TypeError, ValueError, RecursionError, SafetensorError) as error:
        raise UserError(f"{source}: damaged model file ({error})") from None


def strings(value: Any) -> list[str]:
    """`value`, once it is known to be a list of strings."""
    if not isinstance(value, list) or not set(map(type, value)) <= {str}:
        raise TypeError("expected a list of strings")
    return value


def string_table(value: Any) -> dict[str, str]:
    """`value`, once it is known to be a JSON object of strings."""
    if not isinstance(value, dict) or not set(map(type, value.values())) <= {str}:
        raise TypeError("expected a table of strings")
    return value
