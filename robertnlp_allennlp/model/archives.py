"""A model's folder as one file, and the cache in which that is unpacked."""

import gzip
import hashlib
import os
import shutil
import tarfile
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum, fingerprint
from robertnlp_allennlp.files.paths import cache_folder
from robertnlp_allennlp.files.writing import replacing
from robertnlp_allennlp.model.layout import checksums_of

LARGEST_MODEL = 32 << 30
CACHED_ARCHIVES = 8
_SEAL = ".seal"  # in the cache: a fingerprint of the files as they were unpacked


class Unpacked(NamedTuple):
    """A model's folder and its files' checksums. A temporary one lasts as long as `keeper`."""

    folder: Path
    checksums: dict[str, str]
    keeper: object = None


def write_archive(folder: Path, archive: Path) -> None:
    """Weights hardly compress, so the gzip stream only stores them."""
    with replacing(archive) as scratch, tarfile.open(scratch, "w:gz", compresslevel=0) as tar:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                entry = tarfile.TarInfo(path.relative_to(folder).as_posix())
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    tar.addfile(entry, content)


def unpack(archive: Path) -> Unpacked:
    """The archive's files, from the user's cache where that can be written to."""
    cache = cache_folder() / "archives"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not os.access(cache, os.W_OK):
        keeper = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return Unpacked(Path(keeper.name), _extract(archive, Path(keeper.name)), keeper)
    status = archive.stat()
    place = hashlib.sha256(os.fsencode(archive.resolve())).hexdigest()[:16]
    folder = cache / f"{place}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if (checksums := _sealed_checksums(folder)) is None:
        from filelock import FileLock

        with FileLock(cache / ".lock"):  # another process may be unpacking the same archive
            if (checksums := _sealed_checksums(folder)) is None:
                entries = sorted(cache.glob("[!.]*"), key=os.path.getmtime, reverse=True)
                for stale in {*entries[CACHED_ARCHIVES - 1 :], *cache.glob(f"{place}-*")}:
                    shutil.rmtree(stale, ignore_errors=True)
                with replacing(folder) as scratch:
                    checksums = _extract(archive, scratch)
                    (scratch / _SEAL).write_text(_fingerprint(scratch, checksums))
    os.utime(folder)
    return Unpacked(folder, checksums)


def _fingerprint(folder: Path, checksums: dict[str, str]) -> str:
    return fingerprint([checksums, *map(checksum, sorted(folder.glob("*.json")))])


def _sealed_checksums(folder: Path) -> dict[str, str] | None:
    """The checksums of a folder in the cache, unless it is missing or has changed there."""
    with suppress(OSError):
        noted, checksums = (folder / _SEAL).read_bytes(), checksums_of(folder)
        if noted == _fingerprint(folder, checksums).encode():
            return checksums
    return None


def _extract(archive: Path, folder: Path) -> dict[str, str]:
    folder.mkdir(exist_ok=True)
    total = 0
    try:
        with tarfile.open(archive) as tar:
            for entry in tar:
                target = folder / entry.name
                inside = target.resolve().is_relative_to(folder.resolve())
                if not inside or not (entry.isfile() or entry.isdir()):
                    raise UserError(f"{archive}: {entry.name!r} is a link or leaves the archive")
                if (total := total + entry.size) > LARGEST_MODEL:
                    raise UserError(f"{archive}: unpacks to over {LARGEST_MODEL >> 30} GiB")
                if content := tar.extractfile(entry):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as output:
                        shutil.copyfileobj(content, output, 1 << 20)
            # A compressed stream is checked at its very end, which lies past the last file.
            if tar.fileobj.read(1 << 24) and tar.fileobj.read(1):
                raise tarfile.TarError
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{archive}: not a model archive, or damaged or cut short") from None
    return checksums_of(folder)
