"""The names of files, and where the cache is."""

import os
from pathlib import Path

from platformdirs import user_cache_path

StrPath = str | os.PathLike[str]
STANDARD_STREAM = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def cache_folder() -> Path:
    return Path(os.environ.get("ROBERTNLP_CACHE") or user_cache_path("robertnlp"))


def display_name(path: StrPath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def uncompressed_name(path: StrPath) -> Path:
    """`a.conllu` for `a.conllu.gz`."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
