"""The shared task's scores: segmentation, tags, the basic tree and the enhanced graph."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from robertnlp_allennlp.graphs.alignment import Alignment, align, count_tokens
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.relations import universal
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, NodeId, Sentence

WORD_METRICS = ("Words", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS")
METRICS = ("Tokens", "Sentences", *WORD_METRICS, "EULAS", "ELAS")

# The features that were universal in 2018. The shared tasks have scored no others since.
_SCORED_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr"),
    *("Gender", "Animacy", "Number", "Case", "Definite", "Degree"),
    *("VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident", "Polarity", "Person", "Polite"),
}


@dataclass(frozen=True, slots=True)
class Counts:
    """How many items are correct, and how many each side has.

    The properties `precision`, `recall` and `f1` are in percent. Counts can be added.
    """

    correct: int = 0
    gold: int = 0
    system: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.gold + other.gold, self.system + other.system
        )

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.system)


def _percent(part: int, whole: int) -> float:
    # The shared task's EULAS counts some edges twice (see `_count_graph`), and so can pass 100.
    return min(100 * part / whole, 100.0) if whole else 0.0


def score(gold: Iterable[Sentence], system: Iterable[Sentence]) -> dict[str, Counts]:
    """The counts for each metric, by its name. The two sides may cut one text differently."""
    return score_alignments(align(gold, system))


def score_alignments(alignments: Iterable[Alignment]) -> dict[str, Counts]:
    totals = dict.fromkeys(METRICS, Counts())
    for alignment in alignments:
        for name, counts in _count(alignment):
            totals[name] += counts
    return totals


def _count(alignment: Alignment) -> Iterator[tuple[str, Counts]]:
    tokens = (sum(map(count_tokens, side)) for side in (alignment.gold, alignment.system))
    yield "Tokens", Counts(alignment.matching_tokens, *tokens)
    yield (
        "Sentences",
        Counts(alignment.matching_sentences, len(alignment.gold), len(alignment.system)),
    )
    yield from _count_words(alignment)
    yield from _count_graph(alignment)


def _with_offsets(sentences: list[Sentence]) -> Iterator[tuple[int, Sentence]]:
    """Each sentence, with the number of words before it in the alignment."""
    offset = 0
    for sentence in sentences:
        yield offset, sentence
        offset += len(sentence.words)


def _count_words(alignment: Alignment) -> Iterator[tuple[str, Counts]]:
    gold = [(offset, word) for offset, part in _with_offsets(alignment.gold) for word in part.words]
    to_gold = alignment.to_gold
    words = upos = xpos = feats = lemmas = attached = labelled = 0
    for offset, sentence in _with_offsets(alignment.system):
        for number, found in enumerate(sentence.words, offset + 1):
            if to_gold[number] < 0:
                continue
            gold_offset, expected = gold[to_gold[number] - 1]
            words += 1
            upos += found.upos == expected.upos
            xpos += found.xpos == expected.xpos
            feats += _scored_features(found.feats) == _scored_features(expected.feats)
            lemmas += expected.lemma is None or found.lemma == expected.lemma
            if found.head is None or expected.head is None:
                continue
            head = found.head and to_gold[offset + found.head]
            if head == (expected.head and gold_offset + expected.head):
                attached += 1
                labelled += universal(found.deprel or "") == universal(expected.deprel or "")
    correct = (words, upos, xpos, feats, lemmas, attached, labelled)
    for name, count in zip(WORD_METRICS, correct, strict=True):
        yield name, Counts(count, len(gold), len(to_gold) - 1)


@lru_cache(maxsize=8192)
def _scored_features(feats: str | None) -> frozenset[str]:
    items = (feats or "").split("|")
    return frozenset(item for item in items if item.partition("=")[0] in _SCORED_FEATURES)


# Collapsed edges by head, dependent and label, with words numbered as on an alignment's gold side.
# An edge is correct if both sides have its key.
KeyedEdges = dict[tuple[int, int, str], Edge]


def keyed_edges(alignment: Alignment) -> tuple[list[KeyedEdges], list[KeyedEdges]]:
    """The edges of each gold sentence, and those of each system sentence."""
    unchanged = range(1 + sum(len(sentence.words) for sentence in alignment.gold))
    return _key_edges(alignment.gold, unchanged), _key_edges(alignment.system, alignment.to_gold)


def _key_edges(sentences: list[Sentence], numbers: Sequence[int]) -> list[KeyedEdges]:
    keyed = []
    for offset, sentence in _with_offsets(sentences):
        own: dict[NodeId, int] = {ROOT: ROOT}
        own.update(enumerate(numbers[offset + 1 : offset + 1 + len(sentence.words)], 1))
        keyed.append(
            {(own[edge.head], own[edge.dependent], edge.label): edge for edge in collapse(sentence)}
        )
    return keyed


def _count_graph(alignment: Alignment) -> Iterator[tuple[str, Counts]]:
    gold, system = (set().union(*side) for side in keyed_edges(alignment))
    yield "ELAS", Counts(len(gold & system), len(gold), len(system))
    # As in the shared task, every pairing counts: two `obl` edges on the same two words, on both
    # sides, are four matches. Published scores are counted this way.
    wanted = Counter([(head, dependent, universal(label)) for head, dependent, label in gold])
    pairings = sum(
        wanted.get((head, dependent, universal(label)), 0) for head, dependent, label in system
    )
    yield "EULAS", Counts(pairings, len(gold), len(system))
