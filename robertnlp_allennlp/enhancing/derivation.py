"""The order in which a tree grows into a graph. Others decide on each edge that it proposes."""

from collections.abc import Generator, Iterator

from robertnlp_allennlp.enhancing.gapping import restore_predicates
from robertnlp_allennlp.enhancing.guidelines import judge
from robertnlp_allennlp.enhancing.lexicon import Lexicon
from robertnlp_allennlp.enhancing.links import Kind, Link
from robertnlp_allennlp.enhancing.moves import Moves
from robertnlp_allennlp.enhancing.relatives import find_gaps, find_pronouns
from robertnlp_allennlp.enhancing.tree import Tree
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence

# Many subjects of many verbs would need a quadratic number of edges. No real sentence gets near.
_PROPOSALS_FOR_A_WORD = 12
_PROPOSALS_FOR_A_SENTENCE = 1000


class Derivation:
    """One sentence's way from its tree to the `links` of its graph.

    The first link of each node, in their order, is its edge in the tree. It stays in the list if
    an enhancement replaces it, but not as accepted. Every other link comes after its source.
    """

    def __init__(self, sentence: Sentence, lexicon: Lexicon, moves: Moves) -> None:
        self.sentence = sentence
        self.tree = Tree(sentence)
        self.links: list[Link] = []
        self._lexicon = lexicon
        self._moves = moves

    def rounds(self, *, empty_nodes: bool, several_roots: bool) -> Iterator[list[Link]]:
        """Lists of proposals. Each must have `accepted` set before the next list is asked for."""
        tree = self.tree
        moved = (yield from self._gapping()) if empty_nodes else {}
        self.links = [
            moved.get(node) or Link(tree.heads[node], node, tree.labels[node])
            for node in range(1, len(tree.words))
        ]
        for link in self.links[tree.size :]:
            link.via = tree.promoted(link.dependent)
        if "acl" in tree.relations or "advcl:relcl" in tree.labels:
            yield from self._relative_clauses()
        yield from self._propagation(several_roots)

    def _gapping(self) -> Generator[list[Link], None, dict[int, Link]]:
        """Restore elided predicates, and return the links by which they head their dependents."""
        tree = self.tree
        if not (proposals := restore_predicates(tree)):
            return {}
        yield proposals
        moved = {}
        for link in proposals:
            if link.accepted or link.kind == Kind.REMNANT:
                tree.heads[link.dependent], tree.labels[link.dependent] = link.head, link.label
                moved[link.dependent] = Link(link.head, link.dependent, link.label, via=link.via)
                moved[link.dependent].chance = link.chance
        tree.index()
        return moved

    def _relative_clauses(self) -> Iterator[list[Link]]:
        pronouns = list(find_pronouns(self.tree, self.links, self._lexicon))
        introduced = {pronoun.ref.via for pronoun in pronouns if pronoun.ref.verdict.accepts}
        gaps = list(find_gaps(self.tree, self.links, introduced))
        yield [link for pronoun in pronouns for link in pronoun if link] + gaps
        added = gaps
        for ref, own, antecedent in pronouns:
            added += [ref, antecedent] if antecedent else [ref]
            # Without its own edge, only `ref` keeps the pronoun in the graph.
            self.links[ref.dependent - 1].accepted = own.accepted or not ref.accepted
        unique = {(link.head, link.dependent): link for link in added if link.accepted}
        self.links += unique.values()

    def _propagation(self, several_roots: bool) -> Iterator[list[Link]]:
        """Follow each accepted edge by every move, and the edges that this adds in their turn."""
        tree = self.tree
        latest = [link for link in self.links if link.accepted]
        joined = {(link.head, link.dependent) for link in self.links}
        tried: set[tuple[int, int, str]] = set()
        limit = _PROPOSALS_FOR_A_SENTENCE + _PROPOSALS_FOR_A_WORD * tree.size
        while latest:
            proposals = []
            for source in latest:
                if len(tried) >= limit:
                    break
                if source.head == ROOT and not several_roots:
                    continue
                for link in self._moves.follow(tree, source):
                    key = (link.head, link.dependent, link.kind)
                    if key[:2] not in joined and key not in tried:
                        tried.add(key)
                        judge(tree, link, source, self._lexicon)
                        proposals.append(link)
            if not proposals:
                return
            yield proposals
            latest = []
            for link in sorted(proposals, key=lambda link: -link.chance):
                if link.accepted and (link.head, link.dependent) not in joined:
                    joined.add((link.head, link.dependent))
                    latest.append(link)
            self.links += latest
