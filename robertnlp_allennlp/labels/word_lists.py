"""The published lists of forms and lemmas that training makes a style's dictionary from."""

import csv
import gzip
from collections.abc import Iterator
from importlib.metadata import distribution
from typing import NamedTuple

ANY_TAG = ""
_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


class Entry(NamedTuple):
    form: str
    upos: str
    lemma: str


class WordList(NamedTuple):
    """`credit` is a source of the model's card, as JSON. A form's likelier lemmas come first."""

    credit: dict[str, str]
    entries: Iterator[Entry]


def word_list(language: str) -> WordList | None:
    """The list for a language, if there is one. Raises `ImportError` if its package is missing."""
    return _lemminflect() if language == "en" else _simplemma(language)


def _lemminflect() -> WordList:
    """Its table has parts of speech, and a licence that asks nothing of the model but credit."""
    package = distribution("lemminflect")  # importing it would load spaCy and change its tokens

    def entries() -> Iterator[Entry]:
        path = str(package.locate_file("lemminflect/resources/lemma_lu.csv.gz"))
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for form, tag, lemmas in csv.reader(file):
                yield from (Entry(form, tag.upper(), lemma) for lemma in lemmas.split("/"))

    url = "https://github.com/bjascob/LemmInflect"
    credit = {"name": "LemmInflect", "release": package.version, "licence": "MIT", "url": url}
    return WordList(credit, entries())


def _simplemma(language: str) -> WordList | None:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        table = DefaultDictionaryFactory().get_dictionary(_SIMPLEMMA_CODES.get(language, language))
    except ValueError:
        return None
    credit = {
        "name": "simplemma's word lists",
        "release": distribution("simplemma").version,
        "licence": "ODbL, CC BY-SA and others, by language",
        "url": "https://github.com/adbar/simplemma",
    }
    return WordList(credit, (Entry(form, ANY_TAG, lemma) for form, lemma in table.items()))
