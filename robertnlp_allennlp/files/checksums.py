"""Checksums that tell a file from a damaged or a changed one. They are no signatures."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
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


def seal(path: Path) -> None:
    """Note a cached file's checksum beside it."""
    Path(f"{path}.checksum").write_text(checksum(path))


def is_sealed(path: Path) -> bool:
    """Whether a cached file is there, and still as it was sealed."""
    with suppress(OSError):
        return Path(f"{path}.checksum").read_bytes() == checksum(path).encode()
    return False
