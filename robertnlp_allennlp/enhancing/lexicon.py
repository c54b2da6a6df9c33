"""What the enhancer knows about single words."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from robertnlp_allennlp.enhancing.tree import Tree
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.storage import strings

DATA = Path(__file__).with_name("data")
_TRANSITIVE_SHARE = 0.6
_INTRANSITIVE_SHARE = 0.2
_PRONOUN_SHARE = 0.02


@cache
def closed_class(name: str) -> frozenset[str]:
    """The lemmas and forms, of all languages together, in one list of `data/words.json`."""
    lists = json.loads((DATA / "words.json").read_bytes())[name]
    return frozenset(word for words in lists.values() for word in words.split())


def is_among(tree: Tree, node: int, words: frozenset[str]) -> bool:
    return tree.lemma(node) in words or tree.words[node].form.lower() in words


@dataclass(frozen=True)
class Lexicon:
    """A treebank's relative pronouns, and its verbs that mostly have an object or seldom do.

    Each set holds lemmas and forms, so that it serves words without a lemma.
    """

    pronouns: frozenset[str] = frozenset()
    transitive: frozenset[str] = frozenset()
    intransitive: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "Lexicon":
        words: Counter[str] = Counter()
        pronouns: Counter[str] = Counter()
        verbs: Counter[str] = Counter()
        with_object: Counter[str] = Counter()
        forms: dict[str, str] = {}
        for sentence in sentences:
            words.update(word.form.lower() for word in sentence.words)
            governors = set()
            for edge in sentence.edges:
                if edge.label == "ref":
                    pronouns[sentence.node(edge.dependent).form.lower()] += 1
                elif edge.label.startswith(("obj", "nsubj:pass")):
                    governors.add(edge.head)
            for word in sentence.words:
                if word.upos != "VERB":
                    continue
                # A participle that modifies a noun shows nothing either way.
                if word.id in governors or word.deprel not in ("amod", "acl", "acl:relcl"):
                    lemma = forms[word.form.lower()] = (word.lemma or word.form).lower()
                    verbs[lemma] += 1
                    with_object[lemma] += word.id in governors
        forms |= {lemma: lemma for lemma in verbs}
        shares = {
            form: (with_object[lemma] + 0.5) / (verbs[lemma] + 1) for form, lemma in forms.items()
        }
        return cls(
            frozenset(form for form in pronouns if pronouns[form] > _PRONOUN_SHARE * words[form]),
            frozenset(form for form in shares if shares[form] >= _TRANSITIVE_SHARE),
            frozenset(form for form in shares if shares[form] <= _INTRANSITIVE_SHARE),
        )

    def takes_object(self, tree: Tree, node: int) -> bool | None:
        """Whether the verb mostly has an object. None if it is unknown, or often goes both ways."""
        if is_among(tree, node, self.transitive):
            return True
        return False if is_among(tree, node, self.intransitive) else None

    def to_json(self) -> dict[str, list[str]]:
        return {name: sorted(words) for name, words in vars(self).items()}

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Lexicon":
        return cls(**{name: frozenset(strings(content[name])) for name in vars(cls())})
