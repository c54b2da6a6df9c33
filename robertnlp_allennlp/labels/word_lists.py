"""The published lists of forms and lemmas that training makes a style's dictionary from."""

import csv
import gzip
from collections.abc import Iterator
from importlib.metadata import distribution
from typing import NamedTuple

ANY_TAG = ""
_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}

Entry = tuple[str, str, str]  # a form, its UPOS tag and its lemma


class WordList(NamedTuple):
    """`credit` is a source of the model's card, as JSON. A form's likelier lemmas come first."""

    credit: dict[str, str]
    entries: Iterator[Entry]


def word_list(language: str) -> WordList | None:
    """The list for a language, if there is one. Raises `ImportError` if its package is missing."""
    if language == "ar":  # its list lacks the vowel marks that treebanks write in lemmas
        return None
    return _lemminflect() if language == "en" else _simplemma(language)


def _lemminflect() -> WordList:
    """Its table has parts of speech, and a licence that asks nothing of the model but credit."""
    package = distribution("lemminflect")  # importing it would load spaCy and change its tokens

    def entries() -> Iterator[Entry]:
        path = str(package.locate_file("lemminflect/resources/lemma_lu.csv.gz"))
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for form, tag, lemmas in csv.reader(file):
                yield from ((form, tag.upper(), lemma) for lemma in lemmas.split("/"))

    url = "https://github.com/bjascob/LemmInflect"
    credit = {"name": "LemmInflect", "release": package.version, "licence": "MIT", "url": url}
    return WordList(credit, entries())


def _simplemma(language: str) -> WordList | None:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if (code := _SIMPLEMMA_CODES.get(language, language)) not in SUPPORTED_LANGUAGES:
        return None

    def entries() -> Iterator[Entry]:
        for form, lemma in DefaultDictionaryFactory().get_dictionary(code).items():
            yield form, ANY_TAG, lemma

    credit = {
        "name": "simplemma's word lists",
        "release": distribution("simplemma").version,
        "licence": "ODbL, CC BY-SA and others, by language",
        "url": "https://github.com/adbar/simplemma",
    }
    return WordList(credit, entries())
