"""The record that goes in and comes out: one text or one series of sentences, with its id."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.files.reading import count_lines
from robertnlp_allennlp.graphs.sentence import NEW_DOCUMENT, DocumentId, Sentence

_FIELD = "meta::"
_opens_document = re.compile(r"#\s*newdoc\b").match


@dataclass(slots=True)
class Block:
    """Raw text of bounded size: a paragraph or a piece of one.

    It starts at `offset` in its document, on the given `line`. Where markup was taken out of it,
    `places` holds each character's offset instead. `opens` is whether it starts a paragraph, and
    `closes` whether a sentence must end with it. With `one_sentence`, no sentence ends inside it.
    """

    raw: str
    offset: int = 0
    line: int = 1
    opens: bool = True
    closes: bool = True
    one_sentence: bool = False
    places: Sequence[int] | None = None

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `raw[start:end]` stands in the document."""
        if self.places is None:
            return self.offset + start, self.offset + end
        return self.places[start], self.places[end - 1] + 1

    def joined(self, following: "Block") -> "Block":
        """With the block that carries on its text."""
        places = self.places and [*self.places, *(following.places or ())]
        return replace(self, raw=self.raw + following.raw, closes=following.closes, places=places)

    def cut(self, at: int) -> tuple["Block", "Block"]:
        """The text before `at`, which ends a sentence, and the rest."""
        before, places = self.raw[:at], self.places
        return (
            replace(self, raw=before, closes=True, places=places and places[:at]),
            replace(
                self,
                raw=self.raw[at:],
                offset=self.offset + at,
                line=self.line + count_lines(before),
                opens=self.opens and not at,
                places=places and places[at:],
            ),
        )


@dataclass(slots=True, eq=False)
class Document:
    """A text, or a series of sentences, with what is known about it.

    Attributes:
        text: The raw text. A reader of files gives a long one as blocks, which it reads on demand.
        id: What joins the result to the user's own records.
        fields: The record's other fields, which come back unchanged.
        sentences: In the input, sentences that are already split into words, instead of `text`.
            In a result, the parsed sentences.
        language: An ISO 639 code. In the input, it chooses the model instead of the text doing
            so. In a result, it is the language of the document's opening.
        style: The name of the treebank whose conventions to follow, for a model that has several.
        problems: In a result, one error for each part that was not parsed.
        origin: Where the document starts, for messages.
        number: Its index among the documents of one call.
    """

    text: str | Iterable[Block] | None = None
    _: KW_ONLY
    id: DocumentId | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    sentences: Iterable[Sentence] = ()
    language: str | None = None
    style: str | None = None
    problems: list[UserError] = field(default_factory=list)
    origin: Origin | None = field(default=None, repr=False)
    number: int = field(default=0, repr=False)

    def origin_of(self, line: int | None) -> Origin:
        """Where a line of its text is. The lines within a record are not those of its file."""
        if self.origin is None:
            return Origin(f"the text at index {self.number}", line)
        return self.origin._replace(line=self.origin.line or line)

    def opening_comments(self) -> list[str]:
        """The CoNLL-U comments that start the document, with its id and its fields."""
        name = "" if self.id is None else on_one_line(self.id)
        return [f"{NEW_DOCUMENT} id = {name}" if name else NEW_DOCUMENT] + [
            f"# {_FIELD}{on_one_line(key).replace('=', '_')} = {on_one_line(value)}".rstrip()
            for key, value in self.fields.items()
        ]


def opened_document(sentence: Sentence) -> tuple[str | None, dict[str, str]] | None:
    """The id and the fields of the document that the sentence's comments start, if they do."""
    if not any(map(_opens_document, sentence.comments)):
        return None
    pairs = (line[1:].strip().partition("=") for line in sentence.comments)
    return sentence.comment("newdoc id") or None, {
        key.removeprefix(_FIELD).strip(): value.strip()
        for key, _, value in pairs
        if key.startswith(_FIELD)
    }


Parsed = Sentence | Document | Iterable["Parsed"]


def sentences_of(parsed: Parsed) -> Iterator[Sentence]:
    """The sentences in whatever a parser returns: one, a document, or an iterable of either.

    A spaCy `Doc` that our component has parsed counts as a document.
    """
    if isinstance(parsed, Sentence):
        yield parsed
    elif isinstance(parsed, Document) and (parsed.text is None or parsed.sentences != ()):
        yield from parsed.sentences
    elif (of_spacy := getattr(getattr(parsed, "_", None), "enhanced_sentences", None)) is not None:
        yield from of_spacy
    elif isinstance(parsed, Iterable) and not isinstance(parsed, str | bytes):
        for part in parsed:
            yield from sentences_of(part)
    else:
        kind = type(parsed).__name__
        raise UserError(
            f"expected parsed sentences, and found a {kind}; give text to a Parser first"
        )


def on_one_line(value: Any) -> str:
    """A value as a CoNLL-U comment can hold it. What is not a string is written as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return unicodedata.normalize("NFC", " ".join(encodable(text).split()))


def encodable(text: str) -> str:
    """Text that UTF-8 can hold. A lone surrogate in a user's own fields can only stay an escape."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")
