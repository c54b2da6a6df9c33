"""What users hand in, from Python or in a file's records, as documents."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, starmap
from typing import Any

import regex

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.graphs.conllu_format import MOST_LINES
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.json_format import is_sentence_record
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.segmentation.cleaning import clean_word
from robertnlp_allennlp.segmentation.paragraphs import text_blocks

_SPACE_BETWEEN_WORDS = re.compile(r"\S\s+[^\s\d]|[^\s\d]\s+\S")  # not the one in `10 000`
_ENDS_SENTENCE = regex.compile(r"\p{L}\p{Sentence_Terminal}+\s*\Z")


@dataclass(frozen=True, kw_only=True)
class RecordFields:
    """The names of a record's text and id, in any case. By default they are `text` and `id`."""

    text: str | None = None
    id: str | None = None

    def text_key(self, keys: Collection[Any]) -> str | None:
        return _find(self.text or "text", keys)

    def document(
        self, record: Any, origin: Origin | None, default_id: str | None = None
    ) -> Document:
        """From a text, or from `words` for one sentence. The other fields are kept."""
        if not isinstance(record, Mapping):
            raise error_at(origin, 'expected {"text": "..."} or {"words": ["...", ...]}')
        if is_sentence_record(record):
            kept = record["fields"] if isinstance(record.get("fields"), dict) else {}
            record = kept | {self.id or "id": record.get("document_id"), "words": record["words"]}
        text_key, id_key = self.text_key(record), _find(self.id or "id", record)
        has_words = isinstance(record.get("words"), list) and not (self.text and text_key)
        if not (text_key or has_words):
            raise missing_field(self.text or "text", "--text-field", record, origin)
        if self.id and not id_key:
            raise missing_field(self.id, "--id-field", record, origin)
        used = (id_key, "words" if has_words else text_key)
        document = Document(
            id=default_id if _is_null(own_id := record.get(id_key)) else own_id,
            fields={key: value for key, value in record.items() if key not in used},
            origin=origin,
        )
        if has_words:
            forms = [
                each.get("form") if isinstance(each, dict) else each for each in record["words"]
            ]
            document.sentences = [sentence := sentence_from_words(forms, origin)]
            if document.id is not None or document.fields:
                sentence.comments = document.opening_comments()
        elif isinstance(text := record[text_key], str):
            document.text = text
        elif not _is_null(text):
            raise error_at(origin, f"the field {text_key!r} holds {_kind(text)}, and not a text")
        return document


def missing_field(name: str, flag: str, keys: Iterable[Any], origin: Origin | None) -> UserError:
    found = ", ".join(repr(key)[:40] for key in islice(keys, 20)) or "none"
    return error_at(origin, f"no field is called {name!r}; name one with {flag} (found: {found})")


def _find(name: str, keys: Collection[Any]) -> str | None:
    if name in keys:
        return name
    return next((key for key in keys if str(key).strip().casefold() == name.casefold()), None)


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float | str) and (value != value or value == ""))


def _kind(value: Any) -> str:
    if isinstance(value, bytes | bytearray):
        return "bytes, which need decoding"
    return (
        repr(value)
        if value is None or isinstance(value, float | int)
        else f"a {type(value).__name__}"
    )


def items_of(source: Any, expected: str) -> Iterator[tuple[int, Any]]:
    """The numbered items of a Python iterable. A table or a mapping would give only its keys."""
    is_table = isinstance(source, Mapping) or hasattr(source, "columns")
    if is_table or isinstance(source, str | bytes) or not isinstance(source, Iterable):
        raise UserError(f"expected {expected}, and found {_kind(source)}")
    return enumerate(source)


def text_documents(texts: Iterable[str], *, line_by_line: bool = False) -> Iterator[Document]:
    """A document for each text. One string alone is one text."""

    def document(number: int, text: str) -> Document:
        _require_string(text, f"the text at index {number}", None)
        blocks = text_blocks([text], line_by_line=True) if line_by_line else text
        return Document(blocks, number=number)

    return starmap(document, items_of([texts] if isinstance(texts, str) else texts, "texts"))


def sentence_from_words(words: Sequence[Any], origin: Origin | None = None) -> Sentence:
    forms = []
    for index, word in items_of(words, "a list of words"):
        _require_string(word, f"the word at index {index}", origin)
        if not (form := clean_word(word)):
            raise error_at(origin, f"word {index + 1} is blank")
        forms.append(form)
        if index >= MOST_LINES:
            raise error_at(origin, f"the sentence is over the limit of {MOST_LINES:,} words")
    if not forms:
        raise error_at(origin, "expected a list of words, with at least one")
    return Sentence.from_forms(forms, origin=origin)


def is_one_sentence(items: Sequence[str]) -> bool:
    """Whether a list holds words rather than texts. Raises where it could be either."""
    for index, item in enumerate(items):
        _require_string(item, f"the item at index {index}", None)
    spaced = sum(bool(_SPACE_BETWEEN_WORDS.search(item)) for item in items)
    if 2 * spaced >= len(items):
        return False
    if spaced or (len(items) > 1 and all(map(_ENDS_SENTENCE.search, items))):
        raise UserError(
            "this list may be the words of one sentence, or several texts; say which with"
            " `parse_words` or `parse_texts`"
        )
    return True


def _require_string(item: Any, name: str, origin: Origin | None) -> None:
    if not isinstance(item, str):
        raise error_at(origin, f"{name} is {_kind(item)}, and not a string")
