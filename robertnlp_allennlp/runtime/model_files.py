"""A model on disk: a folder of JSON and tensors, or that folder as a tar archive.

Nothing in it is code, and nothing in it names code or another file.
"""

import hashlib
import json
import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from tokenizers import Tokenizer

from robertnlp_allennlp.decoding.additions import Additions
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files import cache_folder, replacing
from robertnlp_allennlp.network.settings import EncoderShape, NetworkSettings
from robertnlp_allennlp.runtime.conventions import Conventions
from robertnlp_allennlp.runtime.model import Description
from robertnlp_allennlp.runtime.wordpieces import SpecialPieces, Wordpieces

FORMAT_VERSION = 1
MODEL_TYPE = "enhanced_ud"
ARCHIVE = "model.tar.gz"
DESCRIPTION = "model.json"
TRAINING_CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
GRAPHS = {"parse": "parser.onnx", "segment": "segmenter.onnx"}
GRAPH_WEIGHTS = "weights.bin"
LARGEST_MODEL = 32 << 30
CACHED_ARCHIVES = 8


def check_format(header: dict, path: Path) -> None:
    version = header["format_version"]
    if version != FORMAT_VERSION:
        raise UserError(
            f"{path}: has format version {version}, and this robertnlp reads {FORMAT_VERSION};"
            " upgrade robertnlp_allennlp"
        )


def write_parts(
    folder: Path,
    description: Description,
    wordpieces: Wordpieces,
    conventions: Sequence[Conventions],
) -> None:
    """Everything but the network. `conventions` has one entry for each style."""
    folder.mkdir(parents=True, exist_ok=True)
    header = {"format_version": FORMAT_VERSION, "special_pieces": wordpieces.special._asdict()}
    (folder / DESCRIPTION).write_text(json.dumps(header | asdict(description)), encoding="utf-8")
    wordpieces.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    for style, each in enumerate(conventions):
        each.save(style_folder(folder, style))


def style_folder(folder: Path, style: int) -> Path:
    return folder / "styles" / str(style)


def read_parts(folder: Path) -> tuple[Description, Wordpieces]:
    if (folder / TRAINING_CONFIG).exists():  # only a record: parsed as JSON, and never built
        found = json.loads((folder / TRAINING_CONFIG).read_bytes())["model"]["type"]
        if found != MODEL_TYPE:
            raise ValueError(f"its model is of type {found!r}, not {MODEL_TYPE!r}")
    stored = json.loads((folder / DESCRIPTION).read_bytes())
    check_format(stored, folder)
    description = Description(
        name=" ".join(stored["name"].split()),
        language=stored["language"],
        segments=stored["segments"],
        shape=EncoderShape(**stored["shape"]),
        settings=NetworkSettings(**stored["settings"]),
        additions=Additions(**stored["additions"]),
        inventory=Inventory(**{key: tuple(names) for key, names in stored["inventory"].items()}),
    )
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    return description, Wordpieces(tokenizer, SpecialPieces(**stored["special_pieces"]))


def read_conventions(folder: Path, description: Description) -> list[Conventions]:
    styles = range(len(description.inventory.styles))
    return [Conventions.load(style_folder(folder, style)) for style in styles]


def write_archive(folder: Path, archive: Path) -> None:
    """Weights hardly compress, so the gzip stream only stores them."""
    with replacing(archive) as scratch, tarfile.open(scratch, "w:gz", compresslevel=0) as tar:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                entry = tarfile.TarInfo(path.relative_to(folder).as_posix())
                entry.size = path.stat().st_size
                with path.open("rb") as content:
                    tar.addfile(entry, content)


@contextmanager
def new_model(path: Path) -> Iterator[Path]:
    """A folder to make and fill. It ends up whole at `path`, as an archive if the name says so."""
    if path.exists():
        raise UserError(f"{path}: exists already")
    if path.name.endswith(".tar.gz"):
        with tempfile.TemporaryDirectory() as scratch:
            yield (folder := Path(scratch, "model"))
            write_archive(folder, path)
    else:
        with replacing(path) as folder:
            yield folder


@contextmanager
def model_folder(path: Path) -> Iterator[Path]:
    """The folder of the model at `path`. Whatever goes wrong in reading it names that path."""
    if not path.exists():
        raise UserError(f"{path}: no such model")
    if (path / ARCHIVE).exists():  # a training run
        path = path / ARCHIVE
    try:
        if path.is_dir():
            yield path
        elif cached := _unpacked(path):
            yield cached
        else:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                _unpack(path, Path(scratch))
                yield Path(scratch)
    except UserError:
        raise
    except Exception as error:  # the readers of tensors, graphs and tokenizers raise any type
        cause = " ".join(str(error).split())[:200]
        raise UserError(f"{path}: not a robertnlp model, or damaged ({cause})") from error


def _unpacked(archive: Path) -> Path | None:
    """The archive's folder in the user's cache, or `None` where that can't be written to."""
    cache = cache_folder() / "archives"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not os.access(cache, os.W_OK):
        return None
    status = archive.stat()
    place = hashlib.sha256(os.fsencode(archive.resolve())).hexdigest()[:16]
    folder = cache / f"{place}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if not folder.exists():
        entries = sorted(cache.glob("[!.]*"), key=os.path.getmtime, reverse=True)
        for stale in {*entries[CACHED_ARCHIVES - 1 :], *cache.glob(f"{place}-*")} - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
        try:
            with replacing(folder) as scratch:
                _unpack(archive, scratch)
        except OSError:
            if not folder.exists():  # or else another process has just unpacked it
                raise
    os.utime(folder)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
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
    except (tarfile.TarError, EOFError, zlib.error):
        raise UserError(f"{archive}: not a model archive, or cut short") from None
