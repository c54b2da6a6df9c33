"""A compiled Semgrex pattern."""

from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from typing import Any

from robertnlp_allennlp.errors import UserError, error_at
from robertnlp_allennlp.graphs.document import Parsed, sentences_of
from robertnlp_allennlp.graphs.sentence import Edge, Sentence
from robertnlp_allennlp.search.errors import PatternError, Runaway
from robertnlp_allennlp.search.grammar import parse_pattern
from robertnlp_allennlp.search.graph import Graph
from robertnlp_allennlp.search.hints import label_hints
from robertnlp_allennlp.search.match import Match, lowest_probability
from robertnlp_allennlp.search.phrases import Phrases
from robertnlp_allennlp.search.terms import Name, Not, Term, Way

LONGEST_PATTERN = 4000
MOST_NESTING = 100


class Pattern:
    """A Semgrex pattern, such as `{upos:VERB}=verb >nsubj {}=who`, compiled once for any graph.

    A broken pattern raises `UserError` with its column and cause. So does a search that passes a
    limit on the work for one sentence, with that sentence's place.

    Attributes:
        text: The pattern as it was written.
        names: What each name stands for, in their order: `node`, `relation`, `edge` or `variable`.
        hints: Advice on labels that may find less than was meant, such as `obl` without a marker.
    """

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise UserError(f"a pattern is a string, and not a {type(text).__name__}")
        if len(text) > LONGEST_PATTERN:
            cause = f"it is over the limit of {LONGEST_PATTERN:,} characters"
            raise PatternError(LONGEST_PATTERN + 1, cause)
        self.text = text
        self.names: dict[str, str] = {}
        self._term, self._unique = parse_pattern(text)
        self._declare(self._term, is_negated=False, depth=0)
        for name in self._unique or ():
            if name.text not in self.names:
                raise PatternError(name.column, f"nothing in the pattern is named {name.text!r}")
        self.hints = [*dict.fromkeys(label_hints(self._term))]

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern, (self.text,)

    def matches(self, parsed: Parsed) -> Iterator[Match]:
        """The matches in a sentence, a document or an iterable of either, lazily and in order."""
        found = (match for sentence in sentences_of(parsed) for match in self._in(sentence))
        return found if self._unique is None else _first_of_each(found, self._unique)

    def _declare(self, term: Term, *, is_negated: bool, depth: int) -> None:
        if depth > MOST_NESTING:
            raise PatternError(1, f"it is nested over {MOST_NESTING} levels deep")
        if name := term.name:
            if is_negated and name.text not in self.names:
                cause = f"{name.text!r} is first named under `!`, where nothing is matched"
                raise PatternError(name.column, cause)
            if (kind := self.names.setdefault(name.text, name.kind)) != name.kind:
                raise PatternError(name.column, f"{name.text!r} is already the {kind}'s name")
        for part in term.parts:
            self._declare(part, is_negated=is_negated or isinstance(term, Not), depth=depth + 1)

    def _in(self, sentence: Sentence) -> list[Match]:
        graph = Graph(sentence)
        try:
            ways = self._term.ways(graph, 0, Way({}, (), ()))
        except Runaway as error:
            place = f"in the sentence {sentence.sent_id or repr(sentence.text[:30])}"
            raise error_at(sentence.origin, f"{place}, {error}") from None
        if not ways:
            return []
        phrases = Phrases(sentence)
        return [self._match(way, graph, phrases) for way in _distinct(ways)]

    def _match(self, way: Way, graph: Graph, phrases: Phrases) -> Match:
        words = graph.words
        match = Match(
            phrases.sentence,
            words[way.nodes[0]].id,
            matched_nodes=[words[node].id for node in sorted(set(way.nodes))],
            edges=list({id(edge): edge for edge in way.edges}.values()),
            _finder=phrases,
        )
        for name in self.names:
            if isinstance(value := way.names.get(name), int):
                match.nodes[name] = words[value].id
            elif isinstance(value, Edge):
                match.relations[name] = value
            elif value is not None:
                match.variables[name] = value
        return match


def _distinct(ways: list[Way]) -> list[Way]:
    """The likeliest of those ways that use the same nodes and give the same names, in order."""
    ways = sorted(ways, key=attrgetter("nodes"))
    if len({way.nodes[0] for way in ways}) == len(ways):
        return ways
    best: dict[Hashable, Way] = {}
    for way in ways:
        names = frozenset(
            (name, (value.head, value.dependent, value.label) if isinstance(value, Edge) else value)
            for name, value in way.names.items()
        )
        known = best.setdefault(key := (way.nodes[0], frozenset(way.nodes), names), way)
        if known is not way and _likelihood(way) > _likelihood(known):
            best[key] = way
    return list(best.values())


def _likelihood(way: Way) -> float:
    return lowest_probability(way.edges) or 0


def _first_of_each(matches: Iterable[Match], names: list[Name]) -> Iterator[Match]:
    """The first match for each combination of the names' forms, labels or values."""
    seen = set()
    for match in matches:
        if (key := tuple(match.value(name.text) for name in names)) not in seen:
            seen.add(key)
            yield match
