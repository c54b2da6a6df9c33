"""Which of a network's classes one style has."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from robertnlp_allennlp.decoding.constraints import NOISE
from robertnlp_allennlp.decoding.edge_labels import edge_inventory
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.rules import broken_rules
from robertnlp_allennlp.decoding.scores import Floats, Mask
from robertnlp_allennlp.graphs.sentence import Sentence, Word
from robertnlp_allennlp.labels.lemma_rules import lemma_rule


@dataclass(frozen=True)
class Tagset:
    """The names that a style's treebank uses, by the field of `Inventory` that they belong to.

    A field that is missing here allows every class, as in a model of format 1. `upos_feats` has
    the features that the treebank uses with each UPOS tag. `broken_rules` names those of UD's
    rules that the treebank doesn't follow, and is `None` where that is unknown.
    """

    names: dict[str, list[str]] = field(default_factory=dict)
    upos_feats: dict[str, list[str]] = field(default_factory=dict)
    broken_rules: list[str] | None = None

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], labels: Collection[str]) -> "Tagset":
        """From a treebank, and the labels of the graphs that the network is taught for it."""
        words = [word for sentence in sentences for word in sentence.words]
        columns: dict[str, Iterable[str | None]] = {
            **edge_inventory(labels),
            **({} if labels else {"edges": ()}),
            "relations": (word.deprel for word in words),
            "upos": (word.upos for word in words),
            "xpos": (word.xpos or "_" for word in words),
            "feats": (word.feats or "_" for word in words),
            "lemma_rules": (word.lemma and lemma_rule(word.form, word.lemma) for word in words),
        }
        return cls(
            {column: sorted(set(filter(None, names))) for column, names in columns.items()},
            _features_by_tag(words),
            broken_rules(sentences),
        )

    def allowed(self, inventory: Inventory, column: str) -> Mask:
        """For each of the inventory's classes in `column`, whether the style has it."""
        classes = getattr(inventory, column)
        own = set(self.names.get(column, classes))
        return np.array([name in own for name in classes], bool)

    def joined(self, other: "Tagset", columns: Iterable[str]) -> "Tagset":
        """A copy that also allows, in these columns, what `other` does."""
        names = dict(self.names)
        for column in columns:
            if (own := names.pop(column, None)) is not None and column in other.names:
                names[column] = sorted({*own, *other.names[column]})
        return replace(self, names=names)

    def with_words_of(self, other: "Tagset") -> "Tagset":
        """A copy that also allows the rarer kinds of word in another treebank of the language.

        Those are its lemma rules, its new combinations of our features, and its XPOS tags if most
        of ours are among them.
        """
        values = {value for bundle in self.names["feats"] for value in bundle.split("|")}
        feats = [bundle for bundle in other.names["feats"] if values.issuperset(bundle.split("|"))]
        tags = set(self.names["xpos"])
        is_same = 2 * len(tags.intersection(other.names["xpos"])) > len(tags) > 1
        columns = ["lemma_rules"] * bool(self.names["lemma_rules"]) + ["feats"] + ["xpos"] * is_same
        return self.joined(Tagset(other.names | {"feats": feats}), columns)


def _features_by_tag(words: Iterable[Word]) -> dict[str, list[str]]:
    """Without slips: a value that is rare for the tag, where the tag is also rare for the value."""
    pairs = Counter((word.upos, word.feats or "_") for word in words if word.upos)
    tags: Counter[str] = Counter()
    values: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for (tag, bundle), count in pairs.items():
        tags[tag] += count
        for value in bundle.split("|"):
            values[value] += count
            together[tag, value] += count
    features: dict[str, list[str]] = {}
    for tag, bundle in sorted(pairs):
        if bundle == "_" or all(
            together[tag, value] > NOISE * min(tags[tag], values[value])
            for value in bundle.split("|")
        ):
            features.setdefault(tag, []).append(bundle)
    return features


def penalties(allowed: Mask) -> Floats:
    """What to add to logits so that only the allowed classes can win."""
    return np.where(allowed, np.float32(0), np.float32(-1e9))
