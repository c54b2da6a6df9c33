"""How one treebank writes its tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from robertnlp_allennlp.graphs.sentence import Sentence, has_space_after
from robertnlp_allennlp.segmentation.patterns import Claim, find_claims, holds
from robertnlp_allennlp.segmentation.sentence_rules import ABBREVIATIONS, SENTENCE_RULES
from robertnlp_allennlp.segmentation.token_rules import RANGES, TOKEN_RULES

RULES = (*TOKEN_RULES, *SENTENCE_RULES)
_FEWEST_EXCEPTIONS, _SHARE_OF_EXCEPTIONS = 3, 0.5  # that make a convention, and are no slips


@dataclass(kw_only=True)
class TokenHabits:
    """`expansions` has the commonest words of each multiword token that training saw.

    `waived_rules` names the rules that the treebank contradicts. Treebanks are divided on two of
    them, so those are waived for one that nothing is known of.
    """

    spaces_in_tokens: bool
    expansions: dict[str, list[str]]
    waived_rules: list[str] = field(default_factory=lambda: [ABBREVIATIONS, RANGES])

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "TokenHabits":
        spaces = False
        seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for sentence in sentences:
            spaces = spaces or any(" " in token.form for token in sentence.tokens())
            for token in sentence.multiword_tokens:
                seen[token.form][tuple(sentence.forms(token))] += 1
        expansions = {form: list(counts.most_common(1)[0][0]) for form, counts in seen.items()}
        waived = _contradicted_rules(sentences)
        waived |= set() if _keeps_full_stops(sentences) else {ABBREVIATIONS}
        return cls(spaces_in_tokens=spaces, expansions=expansions, waived_rules=sorted(waived))

    def claims(self, passage: str) -> list[Claim]:
        """What the rules that this treebank follows say of a passage."""
        return [claim for _, own in find_claims(passage, RULES, self.waived_rules) for claim in own]

    @cached_property
    def _parts(self) -> frozenset[str]:
        return frozenset(word.lower() for words in self.expansions.values() for word in words)

    def new_clitics(self, words: Iterable[str]) -> int:
        """How many of a token's words, beside one host, were in no multiword token of training."""
        return max(0, sum(word.lower() not in self._parts for word in words) - 1)


def _contradicted_rules(sentences: Sequence[Sentence]) -> set[str]:
    matches, exceptions = Counter[str](), Counter[str]()
    for text, token_ends, sentence_ends in _paragraphs(sentences):
        for name, claims in find_claims(text, RULES):
            matches[name] += 1
            exceptions[name] += not all(
                holds(claim, text, token_ends, sentence_ends) for claim in claims
            )
    return {
        name
        for name, count in exceptions.items()
        if count >= _SHARE_OF_EXCEPTIONS * matches[name]
        and (count >= _FEWEST_EXCEPTIONS or name == RANGES)  # on which treebanks are divided
    }


def _paragraphs(sentences: Sequence[Sentence]) -> Iterator[tuple[str, set[int], set[int]]]:
    """Each one's text, and the offsets at which its tokens and its sentences end."""
    starts = [number for number, each in enumerate(sentences) if each.opens_paragraph or not number]
    for first, end in pairwise([*starts, len(sentences)]):
        parts, size, token_ends, sentence_ends = [], 0, set(), set()
        for sentence in sentences[first:end]:
            last = size
            for token in sentence.tokens():
                token_ends.add(last := size + len(token.form))
                parts.append(token.form + " " * has_space_after(token))
                size += len(parts[-1])
            sentence_ends.add(last)
        yield "".join(parts).rstrip(" "), token_ends, sentence_ends


def _keeps_full_stops(sentences: Iterable[Sentence]) -> bool:
    """Whether a full stop inside a sentence is more often a part of its word than a token."""
    lead = 0
    for sentence in sentences:
        for before, form in pairwise(sentence.forms()[:-2]):
            lead += (form.endswith(".") and form[:-1].isalpha()) - (
                form == "." and before.isalpha()
            )
    return lead > 0
