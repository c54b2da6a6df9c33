"""Rules that say, from the shape of a text alone, where its tokens and sentences end.

A rule is a pattern, whose named groups make its claims:

- `cut`: a token ends at each end of the group.
- `joined`: no token ends inside the group.
- `token`: both of these, and the token is a single word.
- `inside`: no sentence ends inside the group.
- `going_on`: none ends at its end either.
- `last`: a sentence ends with the group.

So that matching takes linear time, each repetition is bounded, or it is possessive and can only
start at the start of a run.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import regex

CUTTING, JOINING, CONTINUING = ("cut", "token"), ("joined", "token"), ("inside", "going_on")


class Claim(NamedTuple):
    kind: str
    start: int
    end: int


class Rule:
    """`hint` is a far cheaper pattern that any text with a match has too.

    No later rule looks inside the tokens of an `opaque` one.
    """

    def __init__(self, name: str, pattern: str, *, hint: str, opaque: bool = False) -> None:
        self.name, self.opaque = name, opaque
        self._source, self._hint = pattern, re.compile(hint)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(self._source, regex.VERBOSE | regex.V1)

    def matches(self, text: str) -> Iterator[list[Claim]]:
        """The claims of each match."""
        if self._hint.search(text):
            for match in self._pattern.finditer(text):
                yield [
                    Claim(kind, *span) for kind in match.re.groupindex for span in match.spans(kind)
                ]


def find_claims(
    text: str, rules: Iterable[Rule], waived: Collection[str] = ()
) -> Iterator[tuple[str, list[Claim]]]:
    """The name of the rule and the claims, for each match of the rules that are not `waived`."""
    for rule in rules:
        found = [] if rule.name in waived else list(rule.matches(text))
        yield from ((rule.name, claims) for claims in found)
        if found and rule.opaque:
            characters = list(text)
            for kind, start, end in chain.from_iterable(found):
                if kind == "token":
                    characters[start:end] = "x" * (end - start)
            text = "".join(characters)


def edges(text: str, claim: Claim) -> list[int]:
    """Where tokens end if they end at both ends of the claim."""
    start = claim.start - (text[claim.start - 1 : claim.start] == " ")
    return [start, claim.end] if start > 0 else [claim.end]


def holds(claim: Claim, text: str, token_ends: set[int], sentence_ends: set[int]) -> bool:
    """Whether a segmentation of the text agrees with the claim."""
    kind, start, end = claim
    if kind in CUTTING and not token_ends.issuperset(edges(text, claim)):
        return False
    if kind in JOINING:
        return token_ends.isdisjoint(range(start + 1, end))
    if kind in CONTINUING:
        return sentence_ends.isdisjoint(range(start + 1, end + (kind == "going_on")))
    return kind != "last" or end in sentence_ends
