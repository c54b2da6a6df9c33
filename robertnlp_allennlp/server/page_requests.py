"""What the page's script asks of `/draw`, and what it gets back."""

import time
from collections.abc import Mapping, Sequence
from itertools import compress

import regex

from robertnlp_allennlp.drawing.diagram import diagram_of
from robertnlp_allennlp.drawing.highlighting import highlighted
from robertnlp_allennlp.drawing.page import figures
from robertnlp_allennlp.drawing.wording import counted
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.search import Pattern
from robertnlp_allennlp.server.catalogue import Catalogue
from robertnlp_allennlp.server.protocol import Order, require

MAX_DRAWN = 100
SEARCH_SECONDS = 5  # of CPU time for a whole text; a pattern's own limits are for one sentence
_PLAIN_WORDS = regex.compile(r"[\w'’-]{1,50}(\s+[\w'’-]{1,50}){0,9}")


def page_order(parameters: Mapping[str, str], catalogue: Catalogue) -> Order:
    if language := parameters.get("language") or None:
        require("the language", language, catalogue.languages)
    return Order(parameters.get("data", ""), language=language, source="your text")


def page_pattern(text: str) -> Pattern | None:
    """What the search box holds. Plain words find themselves in a row, as forms or as lemmas."""
    if not text.strip():
        return None
    if _PLAIN_WORDS.fullmatch(text.strip()):
        nodes = [f"([{{word:/(?i){word}/}} | {{lemma:/(?i){word}/}}]" for word in text.split()]
        text = " . ".join(nodes) + ")" * len(nodes)
    return Pattern(text)


def page_answer(
    sentences: Sequence[Sentence], pattern: Pattern | None, detected: str | None
) -> dict[str, str]:
    """What the page's script shows and offers for download.

    Where a pattern has matches, only their sentences are drawn. `detected` is the name of a
    language that the reader did not choose.
    """
    summary, chosen = counted(len(sentences), "sentence"), sentences
    if pattern:
        counts = _count_matches(sentences, pattern)
        chosen = list(compress(sentences, counts)) or sentences
        share = f"{len(chosen):,} of " * (len(chosen) < len(sentences))
        summary = f"{counted(sum(counts), 'match', 'matches')} in {share}{summary}"
    if detected and sentences:
        summary += f", taken to be {detected}"
    if len(chosen) > MAX_DRAWN:
        summary += f"; the first {MAX_DRAWN} are drawn"
    diagrams = map(diagram_of, chosen[:MAX_DRAWN])
    marked = (highlighted(diagram, pattern) if pattern else diagram for diagram in diagrams)
    return {
        "summary": summary,
        "figures": "".join(figures(marked)),
        "conllu": "".join(sentence.to_conllu() for sentence in sentences),
    }


def _count_matches(sentences: Sequence[Sentence], pattern: Pattern) -> list[int]:
    counts, deadline = [], time.thread_time() + SEARCH_SECONDS
    for sentence in sentences:
        counts.append(sum(1 for _ in pattern.matches(sentence)))
        if time.thread_time() > deadline:
            remedy = "describe the pattern's words more closely, or search a shorter text"
            raise UserError(f"the search takes over {SEARCH_SECONDS} seconds; {remedy}")
    return counts
