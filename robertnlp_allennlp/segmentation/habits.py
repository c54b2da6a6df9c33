"""How one treebank writes its tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from robertnlp_allennlp.graphs.sentence import Sentence


@dataclass(kw_only=True)
class TokenHabits:
    """`expansions` has the commonest words of each multiword token that training saw."""

    spaces_in_tokens: bool
    expansions: dict[str, list[str]]

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "TokenHabits":
        spaces = False
        seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for sentence in sentences:
            spaces = spaces or any(" " in token.form for token in sentence.tokens())
            for token in sentence.multiword_tokens:
                seen[token.form][tuple(sentence.forms(token))] += 1
        expansions = {form: list(counts.most_common(1)[0][0]) for form, counts in seen.items()}
        return cls(spaces_in_tokens=spaces, expansions=expansions)

    @cached_property
    def _parts(self) -> frozenset[str]:
        return frozenset(word.lower() for words in self.expansions.values() for word in words)

    def new_clitics(self, words: Iterable[str]) -> int:
        """How many of a token's words, beside one host, were in no multiword token of training."""
        return max(0, sum(word.lower() not in self._parts for word in words) - 1)
