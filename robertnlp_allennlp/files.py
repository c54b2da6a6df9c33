"""Reading text files, and writing files that appear whole or not at all."""

import glob
import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path
from xopen import xopen

from robertnlp_allennlp.errors import Origin, UserError, error_at

StrPath = str | os.PathLike[str]
STANDARD_STREAM = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_PARTIAL = ".partial-"
_UNDECODABLE = re.compile("[\udc80-\udcff]|\0[^\0]\0[^\0]\0")  # or UTF-16, without its mark


def cache_folder() -> Path:
    return Path(os.environ.get("ROBERTNLP_CACHE") or user_cache_path("robertnlp"))


def display_name(path: StrPath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def uncompressed_name(path: StrPath) -> Path:
    """`a.conllu` for `a.conllu.gz`."""
    path = Path(path)
    return path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path


def read_lines(path: StrPath, *, limit: int = -1) -> Iterator[tuple[int, str]]:
    """Numbered lines of a UTF-8 file, which may be compressed, or of standard input for `-`.

    Every line end reads as `\\n`. A line of more than `limit` characters comes in several parts
    with one number. A byte order mark is dropped from any line, since joined files have several.
    """
    name, number = display_name(path), 1
    try:
        with xopen(path, "rt", encoding="utf-8", errors="surrogateescape", threads=0) as stream:
            while line := stream.readline(limit):
                if _UNDECODABLE.search(line):
                    raise error_at(Origin(name, number), "not UTF-8 text; save the file as UTF-8")
                yield number, line.removeprefix("\ufeff")
                number += line.endswith("\n")
    except (UserError, MemoryError):
        raise
    except OSError as error:
        raise UserError(f"{name}: {error.strerror or error}") from None
    except Exception as error:  # each library that xopen may choose has its own error class
        raise error_at(Origin(name, number), f"can't decompress the file ({error})") from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path for a file or a folder, moved to `path` if the block ends without an error."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f"{_PARTIAL}{secrets.token_hex(4)}-{target.name}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def remove_partial(folder: Path, name: str | None = None) -> None:
    """Remove what killed processes had begun to write in `folder`: one file's, or any."""
    for scratch in folder.glob(f"{_PARTIAL}{'?' * 8}-{glob.escape(name) if name else '*'}"):
        scratch.unlink(missing_ok=True)


def refuse_overwriting(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Raise if `output` is one of `inputs` under any name, or the file on standard input."""
    if not os.path.isfile(output):
        return
    for source in inputs:
        if source == STANDARD_STREAM or os.path.exists(source):
            status = os.fstat(0) if source == STANDARD_STREAM else os.stat(source)
            if os.path.samestat(status, os.stat(output)):
                raise UserError(f"{os.fspath(output)}: the output would replace an input")


@contextmanager
def open_output(path: StrPath | None, *, inputs: Iterable[StrPath] = ()) -> Iterator[IO[str]]:
    """A UTF-8 stream to `path`, compressed if its name says so, or to standard output."""
    if path is None or path == STANDARD_STREAM:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        yield sys.stdout
        sys.stdout.flush()
    elif os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe can't be replaced
        with open(path, "w", encoding="utf-8", newline="\n") as device:
            yield device
    else:
        refuse_overwriting(path, inputs)
        with (
            replacing(path) as scratch,
            xopen(scratch, "wt", encoding="utf-8", newline="\n", threads=0) as stream,
        ):
            yield stream
