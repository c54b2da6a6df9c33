"""A word's UPOS tag and features, chosen together."""

from collections.abc import Mapping, Sequence

import numpy as np

from robertnlp_allennlp.decoding.rules import tag_kind
from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.decoding.tree import finite


class TagPairs:
    """The pairs of a tag and features that a style allows, grouped by their `TagKind`.

    `upos` and `feats` give the style's own classes their places among the logits. A tag may
    combine the feature values that it was `seen` with in any way, since a small treebank shows few
    of the combinations. One that was not seen takes any.

    A pair's score is the mean of its two logits. Features mostly follow from the tag, so a sum
    would count one piece of evidence twice, and a repair would rather change a sound relation.
    """

    def __init__(
        self, upos: Mapping[str, int], feats: Mapping[str, int], seen: Mapping[str, Sequence[str]]
    ) -> None:
        values = {bundle: set(bundle.split("|")) for bundle in feats}
        pairs = []
        for tag in upos:
            known = {value for bundle in seen.get(tag, ()) for value in bundle.split("|")}
            fitting = [bundle for bundle in feats if values[bundle] <= known]
            pairs += [(tag, bundle) for bundle in fitting or feats]
        kind_of = self.kind_of = {pair: tag_kind(*pair) for pair in pairs}
        self._weight = 0.5 if len(feats) > 1 else 1.0
        self.kinds = sorted(set(kind_of.values()))
        self._pairs = sorted(pairs, key=kind_of.__getitem__)
        self._upos, self._feats = np.array([(upos[a], feats[b]) for a, b in self._pairs]).T
        firsts = {kind_of[pair]: at for at, pair in reversed(list(enumerate(self._pairs)))}
        self._bounds = np.array([*(firsts[kind] for kind in self.kinds), len(pairs)])

    def scores(self, upos: Floats, feats: Floats) -> Floats:
        """The score of each pair, from one word's logits."""
        return self._weight * finite(upos[self._upos] + feats[self._feats])

    def by_kind(self, scores: Floats) -> Floats:
        """The best of the pairs' `scores` in each of the `kinds`."""
        return np.maximum.reduceat(scores, self._bounds[:-1])

    def best(self, scores: Floats, kind: int | None = None) -> tuple[str, str]:
        """The best pair of all, or of the kind with this number."""
        start, stop = (0, None) if kind is None else self._bounds[kind : kind + 2]
        return self._pairs[start + scores[start:stop].argmax()]
