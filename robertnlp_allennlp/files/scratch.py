"""Scratch folders beside the files that are being written, and their removal after a kill.

A process holds a lock in its scratch folder. The system releases that however the process ends,
so a later one can tell what was abandoned from what is still being written.
"""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock

from robertnlp_allennlp.errors import UserError

_PREFIX = ".partial-"
_NAME = re.compile(rf"{re.escape(_PREFIX)}[0-9a-f]{{8}}(-.+)?")
_LOCK = ".lock"
_SECONDS_TO_LOCK = 60
_MOST_KEPT = 16  # each holds a file open
_swept: set[Path] = set()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A new hidden folder in `parent`, which is removed when the block ends."""
    parent.mkdir(parents=True, exist_ok=True)
    if parent not in _swept:  # once, or a job of many files would list its folder for each
        remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(4)}"
    try:
        with _reporting_room(parent):
            folder.mkdir()
            with FileLock(folder / _LOCK):
                yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class ScratchFolders(ExitStack):
    """Stands in for `scratch_folder`, and keeps each folder for further files until it is closed.

    Making and locking a folder takes longer than writing a small file.
    """

    def __init__(self) -> None:
        super().__init__()
        self._kept: dict[Path, Path] = {}

    @contextmanager
    def folder_in(self, parent: Path) -> Iterator[Path]:
        if parent not in self._kept and len(self._kept) < _MOST_KEPT:
            self._kept[parent] = self.enter_context(scratch_folder(parent))
        kept = self._kept.get(parent)
        with (
            nullcontext(kept) if kept else scratch_folder(parent) as folder,
            _reporting_room(parent),
        ):
            yield folder


@contextmanager
def _reporting_room(parent: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := _lack_of_room(error):
            raise UserError(f"can't write in {parent}: {cause}") from None
        raise


def _lack_of_room(error: BaseException | None) -> str | None:
    """Libraries wrap the system's error in one of their own, or only quote it."""
    while error is not None and not isinstance(error, UserError):
        for cause in map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            if cause in str(error):
                return cause.lower()
        error = error.__context__
    return None


def remove_abandoned(parent: Path) -> None:
    """Remove what killed processes had begun to write in `parent`."""
    _swept.add(parent)
    for path in parent.glob(f"{_PREFIX}*"):
        if not _NAME.fullmatch(path.name) or path.is_symlink():
            continue
        with suppress(OSError):  # it is in use, or another user's, or gone already
            if path.is_file():
                path.unlink()
            elif (path / _LOCK).exists() or time.time() - path.stat().st_mtime > _SECONDS_TO_LOCK:
                FileLock(path / _LOCK).acquire(blocking=False).lock.release()
                shutil.rmtree(path)
