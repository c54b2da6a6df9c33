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
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from robertnlp_allennlp.errors import UserError

_PREFIX = ".partial-"
_NAME = re.compile(rf"{re.escape(_PREFIX)}[0-9a-f]{{8}}(-.+)?")
_LOCK = ".lock"
_SECONDS_TO_LOCK = 60
_swept: set[Path] = set()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A new hidden folder in `parent`, which is removed when the block ends."""
    parent.mkdir(parents=True, exist_ok=True)
    if parent not in _swept:  # once, or a job of many files would list its folder for each
        remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(4)}"
    try:
        folder.mkdir()
        with FileLock(folder / _LOCK):
            yield folder
    except Exception as error:
        if cause := _lack_of_room(error):
            raise UserError(f"can't write in {parent}: {cause}") from None
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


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
