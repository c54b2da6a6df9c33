"""What a new model's card and description say of its data and its encoder."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from robertnlp_allennlp.corpus.treebanks import release_of
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.card import Card, Source
from robertnlp_allennlp.model.style import Style

_LICENCE = re.compile(r"(?mi)^license: *(\S.*?)\s*$")
_UD_FILE = re.compile(r"([a-z]{2,3})_\w+-ud-")


def files_of(sentences: Iterable[Sentence]) -> list[Path]:
    return [*map(Path, dict.fromkeys(each.origin.file for each in sentences if each.origin))]


def language_of(sentences: Iterable[Sentence]) -> str | None:
    """The language that the names of the sentences' files start with, as in a UD release.

    A file with any other name is taken to be in the language of the rest.
    """
    codes = {match[1] for path in files_of(sentences) if (match := _UD_FILE.match(path.name))}
    return codes.pop() if len(codes) == 1 else None


def data_source(path: Path) -> Source:
    """A UD treebank tells its release and licence. Of any other file, only the name is kept."""
    folder = path.absolute().parent
    if not folder.name.startswith("UD_"):
        return Source(name=path.name)
    return Source(
        name=folder.name.replace("_", " ", 1),
        release=release_of(folder.parent),
        licence=next(filter(None, map(_licence, sorted(folder.glob("README*")))), None),
        url=f"https://github.com/UniversalDependencies/{folder.name}",
    )


def dictionary_sources(styles: Iterable[Style]) -> list[Source]:
    """The word lists that the styles' dictionaries were made from."""
    dictionaries = (style.lemmatizer.dictionary for style in styles)
    return [*dict.fromkeys(Source(**each.credit) for each in dictionaries if each)]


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
