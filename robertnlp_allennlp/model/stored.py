"""Reading a model from disk, whatever its format version, and writing one."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum, fingerprint
from robertnlp_allennlp.model import format_1, layout
from robertnlp_allennlp.model.archives import Unpacked, unpack, write_archive
from robertnlp_allennlp.model.description import Description
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.model.wordpieces import SpecialPieces, Wordpieces
from robertnlp_allennlp.requirements import explaining_missing_packages

_VERSION_DIGITS = 8


class StoredModel:
    """A training archive or an exported model, as a folder or as one file.

    Opening it checks every file against its checksum. Whatever goes wrong names `path`. A model
    whose maker gave it no version has the start of its `fingerprint` for one.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UserError(f"{path}: no such model")
        self.path = path / layout.ARCHIVE if (path / layout.ARCHIVE).exists() else path
        self._absolute = self.path.absolute()
        with self.reading():
            self._files = self._open()
            header = self._read_header()
            self.format_version = layout.check_format(header, self.path)
            self.fingerprint = fingerprint([header, self._files.checksums])
            self._style_tables: dict[str, Any] = {}
            if self.format_version == 1:
                header, self._style_tables = format_1.migrate(header)
            else:
                _compare(header["checksums"], self._files.checksums)
            self._special = SpecialPieces(**header["special_pieces"])
            description = Description.from_json(header)
        version = description.card.version or self.fingerprint[:_VERSION_DIGITS]
        self.description = replace(description, card=replace(description.card, version=version))

    def _open(self) -> Unpacked:
        if self.path.is_dir():
            return Unpacked(self._absolute, layout.checksums_of(self._absolute))
        return unpack(self.path)

    def _read_header(self) -> dict[str, Any]:
        config = self.folder / layout.TRAINING_CONFIG
        if config.exists():  # only a record: parsed as JSON, and never built
            found = json.loads(config.read_bytes())["model"]["type"]
            if found != layout.MODEL_TYPE:
                raise ValueError(f"its model is of type {found!r}, not {layout.MODEL_TYPE!r}")
        return json.loads((self.folder / layout.DESCRIPTION).read_bytes())

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blame the model for what goes wrong in this block, unless the machine is at fault."""
        try:
            with explaining_missing_packages():
                yield
        except (UserError, MemoryError):
            raise
        except Exception as error:  # the readers of tensors, graphs and tokenizers raise any type
            cause = " ".join(str(error).split())[:200]
            raise UserError(f"{self.path}: not a robertnlp model, or damaged ({cause})") from error

    @property
    def folder(self) -> Path:
        return self._files.folder

    @property
    def checksums(self) -> dict[str, str]:
        return self._files.checksums

    @property
    def is_exported(self) -> bool:
        return layout.GRAPH_WEIGHTS in self.checksums

    def weights(self, purpose: str) -> Path:
        """The file of a training archive's weights, which are wanted to do what `purpose` says."""
        if self.is_exported:
            raise UserError(f"{self.path}: is exported; to {purpose}, name a training archive")
        return self.folder / layout.WEIGHTS

    def weight_files(self, purpose: str) -> list[Path]:
        """The same, for a purpose that an exported model's safetensors files serve too.

        Release 0.1.0 exported bare tensors, which have no header to name them.
        """
        if not self.is_exported or not _is_safetensors(self.folder / layout.GRAPH_WEIGHTS):
            return [self.weights(purpose)]
        names = map(layout.graph_weights_file, count())
        return [self.folder / name for name in takewhile(self.checksums.__contains__, names)]

    def graphs(self) -> dict[layout.Stage, bytes]:
        """An exported model's ONNX graphs, whose weights are in `folder`."""
        with self.reading():
            if self.format_version == 1:
                from robertnlp_allennlp.model.format_1_graphs import migrate_graphs

                return migrate_graphs(self.folder)
            files = layout.GRAPHS.items()
            return {stage: (self.folder / name).read_bytes() for stage, name in files}

    def wordpieces(self) -> Wordpieces:
        with self.reading():
            tokenizer = Tokenizer.from_file(str(self.folder / layout.TOKENIZER))
            return Wordpieces(tokenizer, self._special)

    def style(self, number: int) -> Style:
        """One style, which may be asked for long after the model was opened."""
        with self.reading():
            if not self.folder.exists():  # the cache was cleared
                self._files = unpack(self._absolute)._replace(checksums=self.checksums)
            folder = layout.style_folder(self.folder, number)
            for name, expected in self.checksums.items():
                if (self.folder / name).parent == folder and checksum(
                    self.folder / name
                ) != expected:
                    raise UserError(f"{self.path}: has changed since it was loaded")
            return Style.load(folder, self._style_tables)

    def styles(self) -> list[Style]:
        return [self.style(number) for number in range(len(self.description.languages))]


def read_description(folder: Path) -> Description:
    """What a model's folder says of itself, without the time that checking its files takes."""
    with suppress(OSError, KeyError, TypeError, ValueError):
        header = json.loads((folder / layout.DESCRIPTION).read_bytes())
        if header["format_version"] == layout.FORMAT_VERSION:
            return Description.from_json(header)
    return StoredModel(folder).description


def _is_safetensors(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(10)[8:] == b'{"'


def _compare(expected: Mapping[str, str], found: Mapping[str, str]) -> None:
    for name, value in expected.items():
        if found.get(name) != value:
            raise ValueError(f"{name} {'fails its checksum' if name in found else 'is missing'}")


def write_parts(
    folder: Path, description: Description, wordpieces: Wordpieces, styles: Sequence[Style]
) -> None:
    """Complete a folder that holds the network already, since its checksum is recorded too."""
    wordpieces.tokenizer.save(str(folder / layout.TOKENIZER), pretty=False)
    for number, style in enumerate(styles):
        style.save(layout.style_folder(folder, number))
    header = {
        "format_version": layout.FORMAT_VERSION,
        **asdict(description),
        "special_pieces": wordpieces.special._asdict(),
        "checksums": layout.checksums_of(folder),
    }
    (folder / layout.DESCRIPTION).write_text(json.dumps(header), encoding="utf-8")


@contextmanager
def new_model(path: Path, *, may_replace: bool = False) -> Iterator[Path]:
    """An empty folder to fill. It ends up whole at `path`, as an archive if the name says so."""
    from robertnlp_allennlp.files.scratch import scratch_folder

    if path.exists() and not may_replace:
        raise UserError(f"{path}: exists already")
    with scratch_folder(path.resolve().parent) as scratch:
        (folder := scratch / "model").mkdir()
        yield folder
        if path.name.endswith(".tar.gz"):
            write_archive(folder, path)
        else:
            folder.rename(path)
