"""The records that every stage reads and writes. An absent CoNLL-U value (`_`) is `None`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from robertnlp_allennlp.errors import Origin
from robertnlp_allennlp.requirements import explaining_missing_packages

if TYPE_CHECKING:
    import networkx

ROOT = 0
NO_SPACE_AFTER = "SpaceAfter=No"
NEW_DOCUMENT, NEW_PARAGRAPH = "# newdoc", "# newpar"
MOST_WORDS = 999  # that a sentence may have to be parsed or trained on: its cost is quadratic
is_opening_comment = re.compile(r"#\s*new(doc|par)\b").match


class EmptyNodeId(NamedTuple):
    """The id of an empty node. `EmptyNodeId(5, 1)` is `5.1`, the first one after word 5."""

    after: int
    number: int

    def __str__(self) -> str:
        return f"{self.after}.{self.number}"


NodeId = int | EmptyNodeId
DocumentId = str | int | float


def position(node: NodeId) -> tuple[int, int]:
    """The key that sorts the root, words and empty nodes into sentence order."""
    return (node, 0) if isinstance(node, int) else node


@dataclass(slots=True)
class Word:
    """A syntactic word or an empty node.

    `head` and `deprel` are its edge in the basic tree. Where it came from raw text, `start` and
    `end` are character offsets into that text.
    """

    id: NodeId
    form: str
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None
    head: int | None = None
    deprel: str | None = None
    misc: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass(slots=True)
class MultiwordToken:
    """One written token that stands for the words `first` to `last`."""

    first: int
    last: int
    form: str
    feats: str | None = None
    misc: str | None = None
    start: int | None = None
    end: int | None = None


Token = Word | MultiwordToken


def has_space_after(token: Token) -> bool:
    return token.misc is None or NO_SPACE_AFTER not in token.misc.split("|")


def add_misc(token: Token, item: str) -> None:
    token.misc = f"{token.misc}|{item}" if token.misc else item


@dataclass(slots=True)
class Edge:
    """An edge of the enhanced graph. `head` is 0 for a root. Predicted edges have a probability."""

    head: NodeId
    dependent: NodeId
    label: str
    probability: float | None = field(default=None, compare=False)


@dataclass(slots=True)
class Sentence:
    """Words, numbered from 1, and their enhanced graph.

    `comments` are whole lines, with their `#`. `origin` is where the sentence starts in its file.
    The parser fills in the rest. `document` is the index of the text that it came from, where
    several were parsed in one call, and `document_id` and `fields` are that document's. `language`
    and `style` say what it was parsed as.
    """

    words: list[Word]
    edges: list[Edge] = field(default_factory=list)
    empty_nodes: list[Word] = field(default_factory=list)
    multiword_tokens: list[MultiwordToken] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    origin: Origin | None = field(default=None, compare=False, repr=False)
    document: int = field(default=0, compare=False, repr=False)
    document_id: DocumentId | None = field(default=None, compare=False, repr=False)
    fields: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    language: str | None = field(default=None, compare=False, repr=False)
    style: str | None = field(default=None, compare=False, repr=False)

    @classmethod
    def from_forms(cls, forms: list[str], *, origin: Origin | None = None) -> "Sentence":
        """An unparsed sentence of these words."""
        return cls([Word(number, form) for number, form in enumerate(forms, 1)], origin=origin)

    def node(self, node: NodeId) -> Word:
        """The word or the empty node with this id. The root, 0, is neither."""
        if isinstance(node, int) and 0 < node <= len(self.words):
            return self.words[node - 1]
        for empty in self.empty_nodes:
            if empty.id == node:
                return empty
        raise KeyError(f"the sentence has no word or empty node {node}")

    def nodes(self) -> list[Word]:
        """Words and empty nodes, in sentence order."""
        if not self.empty_nodes:
            return self.words
        return sorted(self.words + self.empty_nodes, key=lambda node: position(node.id))

    def forms(self, token: MultiwordToken | None = None) -> list[str]:
        """The forms of all the words, or of those of one multiword token."""
        words = self.words if token is None else self.words[token.first - 1 : token.last]
        return [word.form for word in words]

    def tree_edges(self) -> list[Edge]:
        """The basic tree as edges. A word that has a head but no relation gets `dep`."""
        return [
            Edge(word.head, word.id, word.deprel or "dep")
            for word in self.words
            if word.head is not None
        ]

    def tokens(self) -> Iterator[Token]:
        """The written tokens: multiword tokens, and the words outside them."""
        starting_at = {token.first: token for token in self.multiword_tokens}
        covered = 0
        for number, word in enumerate(self.words, 1):
            if number in starting_at:
                covered = starting_at[number].last
                yield starting_at[number]
            elif number > covered:
                yield word

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`, or the empty string for a bare `# key`."""
        for line in self.comments:
            name, _, value = line[1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    def set_comment(self, key: str, value: str) -> None:
        """Replace the first `# key = ...` and drop any other, or add one at the end."""
        found = [line[1:].partition("=")[0].strip() == key for line in self.comments]
        at = found.index(True) if True in found else len(found)
        self.comments = [line for line, old in zip(self.comments, found, strict=True) if not old]
        self.comments.insert(at, f"# {key} = {value}")

    @property
    def opens_paragraph(self) -> bool:
        """Whether a comment says that a paragraph or a document starts here."""
        return any(map(is_opening_comment, self.comments))

    @property
    def sent_id(self) -> str | None:
        """The value of the `# sent_id` comment."""
        return self.comment("sent_id")

    @property
    def text(self) -> str:
        """The `# text` comment, or else the text that the tokens spell."""
        return self.comment("text") or self.spelled_text()

    def spelled_text(self) -> str:
        """The text that the tokens and their `SpaceAfter` marks spell."""
        spelled = (token.form + " " * has_space_after(token) for token in self.tokens())
        return "".join(spelled).removesuffix(" ")

    # The modules below build on this one, so they are imported where they are used.

    def to_conllu(self) -> str:
        """The sentence in CoNLL-U, with its closing blank line."""
        from robertnlp_allennlp.graphs.conllu_format import format_sentence

        return format_sentence(self)

    def to_json(self) -> dict[str, Any]:
        """The sentence as plain dictionaries and lists, like one JSON line of the output."""
        from robertnlp_allennlp.graphs.json_format import sentence_to_json

        return sentence_to_json(self)

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """The enhanced graph. Nodes are ids, with the root as 0, and edges are keyed by label."""
        with explaining_missing_packages():
            from robertnlp_allennlp.graphs.networkx_format import sentence_to_networkx

        return sentence_to_networkx(self)

    def _repr_svg_(self) -> str:
        from robertnlp_allennlp.drawing.svg import draw_svg

        return draw_svg([self])
