"""Searching a spaCy `Doc`'s enhanced graphs, with matches as its own tokens and spans."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from robertnlp_allennlp.integrations.spacy_graphs import enhanced_sentences, token_at

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

    from robertnlp_allennlp.search import Match, Pattern


class DocMatch(NamedTuple):
    """The token and the phrase of each named node. An empty node has neither, but is in `match`."""

    tokens: dict[str, "Token"]
    spans: dict[str, "Span"]
    match: "Match"


def enhanced_matches(doc: "Doc", pattern: "Pattern | str") -> list[DocMatch]:
    compiled = _compiled(pattern) if isinstance(pattern, str) else pattern
    return [_in_doc(doc, match) for match in compiled.matches(enhanced_sentences(doc))]


@lru_cache(maxsize=64)
def _compiled(text: str) -> "Pattern":
    from robertnlp_allennlp.search import Pattern  # not whenever spaCy starts

    return Pattern(text)


def _in_doc(doc: "Doc", match: "Match") -> DocMatch:
    from spacy.tokens import Span

    found = DocMatch({}, {}, match)
    for name, node in match.nodes.items():
        start, phrase = match.sentence.node(node).start, match.phrase(node)
        if start is not None and phrase.start is not None and phrase.end is not None:
            found.tokens[name] = token_at(doc, start)
            first, last = token_at(doc, phrase.start), token_at(doc, phrase.end - 1)
            found.spans[name] = Span(doc, first.i, last.i + 1, label=name)
    return found
