"""Writing files that appear whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from xopen import xopen

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, StrPath

if TYPE_CHECKING:
    from robertnlp_allennlp.files.scratch import ScratchFolders


@contextmanager
def replacing(path: StrPath, folders: "ScratchFolders | None" = None) -> Iterator[Path]:
    """A scratch path for a file or a folder, moved to `path` if the block ends without an error."""
    from robertnlp_allennlp.files.scratch import scratch_folder  # its lock is slow to import

    target = Path(path).resolve()
    with (folders.folder_in if folders else scratch_folder)(target.parent) as folder:
        scratch = folder / f"new{target.suffix.lower()}"  # the suffix chooses the compression
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def refuse_overwriting(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Raise if `output` is one of `inputs` under any name, or the file on standard input."""
    if not os.path.isfile(output):
        return
    for source in inputs:
        if source == STANDARD_STREAM or os.path.exists(source):
            status = os.fstat(0) if source == STANDARD_STREAM else os.stat(source)
            if os.path.samestat(status, os.stat(output)):
                raise UserError(f"{os.fspath(output)}: the output would replace an input")


def create_text_file(path: Path) -> IO[str]:
    """A UTF-8 stream to `path` itself, compressed if its name says so."""
    return xopen(path, "wt", encoding="utf-8", newline="\n", threads=0)


@contextmanager
def open_output(path: StrPath | None, *, inputs: Iterable[StrPath] = ()) -> Iterator[IO[str]]:
    """A UTF-8 stream to standard output, or to a file that appears once it is whole."""
    if path is None or path == STANDARD_STREAM:
        if sys.stdout is None:
            raise UserError("standard output is closed")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        yield sys.stdout
        sys.stdout.flush()
    elif os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe can't be replaced
        with open(path, "w", encoding="utf-8", newline="\n") as device:
            yield device
    else:
        refuse_overwriting(path, inputs)
        with replacing(path) as scratch, create_text_file(scratch) as stream:
            yield stream
