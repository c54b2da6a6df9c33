"""The enhancer: from basic trees to enhanced graphs."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from safetensors.numpy import load, save

from robertnlp_allennlp.enhancing.assembly import assemble
from robertnlp_allennlp.enhancing.completion import LearnedCompleter, UniversalCompleter
from robertnlp_allennlp.enhancing.decisions import Decider, Proposal
from robertnlp_allennlp.enhancing.derivation import Derivation
from robertnlp_allennlp.enhancing.evidence import Calibration, Evidence, probabilities
from robertnlp_allennlp.enhancing.examples import learn_moves
from robertnlp_allennlp.enhancing.features import Describer
from robertnlp_allennlp.enhancing.fitting import Lessons, has_empty_nodes, sample, usable
from robertnlp_allennlp.enhancing.lexicon import Lexicon
from robertnlp_allennlp.enhancing.moves import Moves
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Edge, Sentence, position
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.storage import reading, write_json

TABLES_FILE = "enhancer.json"
ARRAYS_FILE = "enhancer.safetensors"
_VERSION = 1  # of the rules and the features, which the stored classifiers depend on


@dataclass(frozen=True, kw_only=True)
class Enhancer:
    """Turns trees into graphs in the manner of one treebank, or of the UD guidelines.

    Rules propose edges, each one step from an edge that is already there. The `decider` accepts
    some, and those give rise to more. The `completer` then adds placeholders and cases to the
    labels. Without `restores_predicates`, orphans stay as they are. The `calibration` belongs to
    the network whose trees it is given.
    """

    lexicon: Lexicon
    moves: Moves
    decider: Decider
    completer: LearnedCompleter | UniversalCompleter
    restores_predicates: bool
    calibration: Calibration = Calibration()

    @classmethod
    def fit(
        cls, sentences: Iterable[Sentence], scheme: LabelScheme, *, guidelines: bool = False
    ) -> "Enhancer":
        """Learn from the sentences that have both a tree and a graph.

        With `guidelines`, what the UD guidelines leave no doubt about is done their way, unless
        the treebank as a whole lacks that kind of edge.
        """
        if not (graphs := usable(sentences)):
            raise UserError("no sentence has both a basic tree and an enhanced graph to learn from")
        lexicon = Lexicon.learn(graphs)
        part = sample(graphs)
        moves = Moves() if guidelines else learn_moves(part, scheme, lexicon)
        lessons = Lessons(part, scheme, lexicon, moves)
        return cls(
            lexicon=lexicon,
            moves=moves,
            decider=lessons.decider(guidelines=guidelines),
            completer=lessons.completer(guidelines=guidelines),
            restores_predicates=has_empty_nodes(graphs),
        )

    def __call__(
        self,
        sentences: Sequence[Sentence],
        evidence: Sequence[Evidence | None] | None = None,
        *,
        several_roots: bool = True,
        empty_nodes: bool = True,
    ) -> None:
        """Set `edges` and `empty_nodes` of sentences that have a valid basic tree, in place.

        Labels keep placeholders, like `obl:[case]`, for a `Relexicalizer` to fill.
        """
        evidence = [None] * len(sentences) if evidence is None else evidence
        derivations = [Derivation(sentence, self.lexicon, self.moves) for sentence in sentences]
        self._derive(derivations, several_roots, empty_nodes and self.restores_predicates)
        graphs = [(derivation, assemble(derivation)) for derivation in derivations]
        for (derivation, links), known in zip(graphs, evidence, strict=True):
            chances = probabilities(derivation.links, self.calibration(known) if known else ())
            for link, edge in zip(links, derivation.sentence.edges, strict=True):
                edge.probability = chances[link]
        self.completer(graphs)
        for sentence in sentences:
            sentence.edges.sort(key=_in_deps_order)

    def _derive(
        self, derivations: Sequence[Derivation], several_roots: bool, empty_nodes: bool
    ) -> None:
        """Take all the sentences through their rounds together, so that decisions are batched."""
        active = [
            (
                derivation.rounds(empty_nodes=empty_nodes, several_roots=several_roots),
                Describer(derivation.tree, self.lexicon),
            )
            for derivation in derivations
        ]
        while active:
            proposals: list[Proposal] = []
            unfinished = []
            for rounds, describe in active:
                if (links := next(rounds, None)) is not None:
                    proposals += [(link, describe) for link in links]
                    unfinished.append((rounds, describe))
            self.decider(proposals)
            active = unfinished

    def calibrated(
        self, parsed: Sequence[Sentence], evidence: Sequence[Evidence], gold: Sequence[Sentence]
    ) -> "Enhancer":
        """A copy for the network that made the trees of `parsed` from the words of `gold`."""
        return replace(self, calibration=Calibration.fit(parsed, evidence, gold))

    def save(self, folder: Path) -> None:
        """Write `enhancer.json` and `enhancer.safetensors`."""
        tables = {
            "version": _VERSION,
            "lexicon": self.lexicon.to_json(),
            "moves": self.moves.to_json(),
            "decider": self.decider.to_json(),
            "completer": self.completer.to_json(),
            "restores_predicates": self.restores_predicates,
            "calibration": asdict(self.calibration),
        }
        arrays = self.decider.classifier.arrays("decider")
        if isinstance(self.completer, LearnedCompleter):
            arrays |= self.completer.classifier.arrays("completer")
        write_json(folder / TABLES_FILE, tables)
        (folder / ARRAYS_FILE).write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path) -> "Enhancer":
        with reading(path := folder / ARRAYS_FILE):
            arrays = load(path.read_bytes())
        with reading(path := folder / TABLES_FILE):
            tables = json.loads(path.read_bytes())
            if tables["version"] != _VERSION:
                raise ValueError("the enhancer is of another version")
            completer = tables["completer"]
            kind = LearnedCompleter if "classifier" in completer else UniversalCompleter
            return cls(
                lexicon=Lexicon.from_json(tables["lexicon"]),
                moves=Moves.from_json(tables["moves"]),
                decider=Decider.restore(tables["decider"], arrays),
                completer=kind.restore(completer, arrays),
                restores_predicates=bool(tables["restores_predicates"]),
                calibration=Calibration.from_json(tables["calibration"]),
            )


def _in_deps_order(edge: Edge) -> tuple[tuple[int, int], tuple[int, int]]:
    return position(edge.dependent), position(edge.head)
