"""The enhanced graph: section 2.4 of the paper, with several roots and paths where allowed."""

import numpy as np

from robertnlp_allennlp.decoding.constraints import Constraints
from robertnlp_allennlp.decoding.edge_labels import PATH
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.scores import Floats, GraphScores, Integers, Mask
from robertnlp_allennlp.decoding.settings import DecoderSettings
from robertnlp_allennlp.decoding.tagset import Tagset, penalties
from robertnlp_allennlp.decoding.tree import favouring_near_heads
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import ROOT, Edge

PATHS_PER_WORD = 2
_TINY = 1e-38  # keeps a logarithm finite


class GraphDecoder:
    """Turns scores into a connected graph without self-loops, with paths still collapsed.

    `allowed` says which classes of edge the scores may hold.
    """

    def __init__(
        self,
        *,
        inventory: Inventory,
        tagset: Tagset,
        constraints: Constraints,
        settings: DecoderSettings,
    ) -> None:
        constraints = constraints.under(settings)
        labels = self._labels = inventory.edges
        self._several_roots = constraints.several_roots
        self._unshared = np.array([base_relation(name) in constraints.unshared for name in labels])
        self._empty_nodes = settings.empty_nodes
        self._tree_bonus = settings.tree_bonus
        self._edge_bias = settings.edge_bias
        self._favours_near_heads = settings.valid_trees
        stems, steps = (tagset.allowed(inventory, column) for column in ("stems", "steps"))
        self._path_penalties = penalties(np.concatenate([stems, steps]))
        self.allowed = tagset.allowed(inventory, "edges")
        self.allowed[PATH] = stems.any()

    def __call__(self, scores: GraphScores) -> list[Edge]:
        """An edge is kept where `P(label) exp(tree_bonus P(arc) + edge_bias) > P(no edge)`."""
        label, confidence = scores.edges.label, np.log(scores.edges.probability.clip(_TINY))
        if self._tree_bonus:
            confidence += self._tree_bonus * np.exp(scores.arcs)
        if self._favours_near_heads:
            confidence = favouring_near_heads(confidence)
        present = confidence + self._edge_bias > np.log(scores.edges.no_edge.clip(_TINY))
        present[:, ROOT] = False
        np.fill_diagonal(present, False)
        if scores.paths:
            self._limit_paths(present, label, confidence)
        if not self._several_roots and np.count_nonzero(present[ROOT]) > 1:
            self._keep_one_root(present, label, confidence)
        unshared = self._unshared[label]
        self._drop_superfluous(present, unshared, confidence)
        self._connect(present, unshared, confidence)

        dependents, heads = present.T.nonzero()
        return [
            Edge(
                head,
                dependent,
                scores.paths.label(head, dependent, self._path_penalties, whole=self._empty_nodes)
                if index == PATH and scores.paths
                else self._labels[index],
                probability,
            )
            for head, dependent, index, probability in zip(
                heads.tolist(),
                dependents.tolist(),
                label[heads, dependents].tolist(),
                scores.edges.probability[heads, dependents].tolist(),
                strict=True,
            )
        ]

    def _limit_paths(self, present: Mask, label: Integers, confidence: Floats) -> None:
        """No real sentence has this many paths, and their empty nodes would run out of ids."""
        most = PATHS_PER_WORD * len(present) * self._empty_nodes
        if np.count_nonzero(present) > most:
            paths = np.flatnonzero(present & (label == PATH))
            present.flat[paths[np.argsort(-confidence.flat[paths])[most:]]] = False

    @staticmethod
    def _keep_one_root(present: Mask, label: Integers, confidence: Floats) -> None:
        """Keep the most confident root. All the paths from an elided root are that one root."""
        best = np.where(present[ROOT], confidence[ROOT], -np.inf).argmax()
        present[ROOT] &= (label[ROOT] == PATH) & (label[ROOT, best] == PATH)
        present[ROOT, best] = True

    @staticmethod
    def _drop_superfluous(present: Mask, unshared: Mask, confidence: Floats) -> None:
        rivals = present & unshared
        for dependent in (rivals.sum(0) > 1).nonzero()[0]:
            best = np.where(rivals[:, dependent], confidence[:, dependent], -np.inf).argmax()
            present[:, dependent] &= ~unshared[:, dependent]
            present[best, dependent] = True

    def _connect(self, present: Mask, unshared: Mask, confidence: Floats) -> None:
        """Add the most confident edge from a reachable node to an unreachable one, until none is.

        This comes after `_drop_superfluous`, which could otherwise cut the graph again. An added
        edge displaces its rivals, whose heads are unreachable, so nothing reached is lost.
        """
        size = len(present)
        children: list[list[int]] = [[] for _ in range(size)]
        for head, dependent in zip(*(axis.tolist() for axis in present.nonzero()), strict=True):
            children[head].append(dependent)
        reached = [False] * size
        fresh = _reach(ROOT, children, reached)
        if len(fresh) == size:
            return
        confidence = np.nan_to_num(confidence, nan=np.log(_TINY))
        best, best_head = np.full(size, -np.inf), np.zeros(size, np.int64)
        while not all(reached):
            if not self._several_roots and fresh != [ROOT]:
                fresh = [node for node in fresh if node != ROOT]
                best[best_head == ROOT] = -np.inf
            offers = confidence[fresh]
            better = offers.max(0) > best
            best[better] = offers.max(0)[better]
            best_head[better] = np.array(fresh)[offers.argmax(0)][better]
            dependent = int(np.where(reached, -np.inf, best).argmax())
            head = best_head[dependent]
            if unshared[head, dependent]:
                present[:, dependent] &= ~unshared[:, dependent]
            present[head, dependent] = True
            fresh = _reach(dependent, children, reached)


def _reach(start: int, children: list[list[int]], reached: list[bool]) -> list[int]:
    """Mark and return the nodes that become reachable through `start`."""
    found = [start]
    reached[start] = True
    for node in found:
        for child in children[node]:
            if not reached[child]:
                reached[child] = True
                found.append(child)
    return found
