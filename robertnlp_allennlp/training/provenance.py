"""What a new model's card and description say of its data and its encoder."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.card import Card, Source

_RELEASE = re.compile(r"\b(?:v|ud-?)(\d+\.\d+)$")
_LICENCE = re.compile(r"(?mi)^license: *(\S.*?)\s*$")
_UD_FILE = re.compile(r"([a-z]{2,3})_\w+-ud-")


def files_of(sentences: Iterable[Sentence]) -> list[Path]:
    return [*map(Path, dict.fromkeys(each.origin.file for each in sentences if each.origin))]


def language_of(sentences: Iterable[Sentence]) -> str | None:
    """The language that the names of the sentences' files start with, as in a UD release."""
    codes = {(match := _UD_FILE.match(path.name)) and match[1] for path in files_of(sentences)}
    return codes.pop() if len(codes) == 1 else None


def data_source(path: Path) -> Source:
    """A UD treebank tells its release and licence. Of any other file, only the name is kept."""
    folder = path.absolute().parent
    if not folder.name.startswith("UD_"):
        return Source(name=path.name)
    release = _RELEASE.search(folder.parent.name)
    return Source(
        name=folder.name.replace("_", " ", 1),
        release=release and release[1],
        licence=next(filter(None, map(_licence, sorted(folder.glob("README*")))), None),
        url=f"https://github.com/UniversalDependencies/{folder.name}",
    )


def encoder_source(name: str) -> Source:
    """An encoder's licence is in the front matter of its README, if that can be had."""
    if os.path.isdir(name):
        return Source(name=Path(name).absolute().name, licence=_licence(Path(name, "README.md")))
    from huggingface_hub import hf_hub_download

    licence = None
    with suppress(Exception):  # no fault of the hub's is worth a training run
        licence = _licence(Path(hf_hub_download(name, "README.md")))
    return Source(name=name, licence=licence, url=f"https://huggingface.co/{name}")


def model_sources(card: Card) -> list[Source]:
    """A model that another starts from or learns from, and what that was made from."""
    return [Source(name=card.name, release=card.version, licence=card.licence), *card.sources]


def _licence(readme: Path) -> str | None:
    with suppress(OSError):
        if match := _LICENCE.search(readme.read_text("utf-8", "replace")):
            return match[1]
    return None
