"""Learning an enhancer's parts from graphs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

from robertnlp_allennlp.enhancing.assembly import assemble
from robertnlp_allennlp.enhancing.classifier import Classifier, Question
from robertnlp_allennlp.enhancing.completion import LearnedCompleter, site_question
from robertnlp_allennlp.enhancing.decisions import (
    AS_PROPOSED,
    AS_SOURCE,
    CLASSES,
    NO_EDGE,
    Decider,
    is_relation,
    question,
)
from robertnlp_allennlp.enhancing.endings import PLAIN, Ending, Site, find_sites
from robertnlp_allennlp.enhancing.examples import Replay
from robertnlp_allennlp.enhancing.features import Describer
from robertnlp_allennlp.enhancing.lexicon import Lexicon
from robertnlp_allennlp.enhancing.links import Link, Verdict
from robertnlp_allennlp.enhancing.moves import Moves
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.graphs.trees import tree_fault
from robertnlp_allennlp.labels.scheme import LabelScheme

_MOST_CLASSES = 60
_MOST_REPEATS = 64
_MOST_WORDS = 300_000  # more would cost time and memory, and teach next to nothing
_CHANGED_SHARE = 0.005
_FEWEST_TO_WAIVE = 10
_WAIVING_SHARE = 0.15


class LabelledQuestion(NamedTuple):
    """A proposed edge, and its class: one of `CLASSES`, or a relation."""

    question: Question
    answer: str
    group: str
    verdict: Verdict
    topic: str


class Lessons:
    """All that one treebank's graphs show, for the decisions on edges and for their endings."""

    def __init__(
        self, sentences: Sequence[Sentence], scheme: LabelScheme, lexicon: Lexicon, moves: Moves
    ) -> None:
        self.examples: list[LabelledQuestion] = []
        self.relations: set[str] = set()
        self._scheme = scheme
        self._replays = [Replay(sentence, scheme, lexicon, moves) for sentence in sentences]
        for replay in self._replays:
            describe = Describer(replay.derivation.tree, lexicon)
            for link, relation in replay.decisions():
                asked, answer = question(link, describe), _answer(link, relation)
                self.examples.append(
                    LabelledQuestion(asked, answer, link.group, link.verdict, link.topic)
                )
            self.relations.update(link.label for link in replay.derivation.links)

    def decider(self, *, guidelines: bool) -> Decider:
        """A decider that is fitted on the `examples`."""
        waived = self._conventions() if guidelines else frozenset()
        return Decider(fit_decisions(self.examples), guidelines, waived, frozenset(self.relations))

    def _conventions(self) -> frozenset[str]:
        """The topics on which the treebank nearly always goes against the guidelines."""
        seen: Counter[str] = Counter()
        agreed: Counter[str] = Counter()
        for example in self.examples:
            if example.verdict.is_sure:
                seen[example.topic] += 1
                agreed[example.topic] += example.verdict.accepts == (example.answer != CLASSES[0])
        return frozenset(
            topic
            for topic, count in seen.items()
            if count >= _FEWEST_TO_WAIVE and agreed[topic] < _WAIVING_SHARE * count
        )

    def completer(self, *, guidelines: bool) -> LearnedCompleter:
        """A completer for the relations whose labels the graphs extend or change."""
        graphs = [(replay, assemble(replay.derivation)) for replay in self._replays]
        seen: Counter[str] = Counter()
        changed: Counter[str] = Counter()
        for replay, links in graphs:
            for link in links:
                if (label := replay.gold_label(link)) and base_relation(label) == link.relation:
                    seen[link.relation] += 1
                    changed[link.relation] += label != link.label
        relations = frozenset(
            relation
            for relation, count in changed.items()
            if count
            and (
                relation in self._scheme.placeholders or count > 1 + _CHANGED_SHARE * seen[relation]
            )
        )
        sites: Counter[tuple[Site, tuple[Ending, ...]]] = Counter()
        for replay, links in graphs:
            derivation = replay.derivation
            found = find_sites(derivation.sentence, derivation.tree, links, relations)
            wanted = (link for link in links if link.relation in relations)
            for link, (_, site) in zip(wanted, found, strict=True):
                if (label := replay.gold_label(link)) and base_relation(label) == link.relation:
                    sites[site, tuple(site.recipes(label, self._scheme))] += 1
        corrected = frozenset(self._scheme.placeholders if guidelines else ())
        return LearnedCompleter(relations, _fit_endings(sites), corrected)


def usable(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that have both a tree and a graph."""
    return [sentence for sentence in sentences if sentence.edges and not tree_fault(sentence)]


def sample(sentences: list[Sentence]) -> list[Sentence]:
    """All the sentences, or a random part of a very large treebank."""
    share = _MOST_WORDS / sum(len(sentence.words) for sentence in sentences)
    return sentences if share >= 1 else Random(0).sample(sentences, ceil(share * len(sentences)))


def has_empty_nodes(sentences: Iterable[Sentence]) -> bool:
    """Whether the graphs resolve most of the trees' orphans, or have none to show otherwise."""
    balance = 0
    for sentence in sentences:
        if any(word.deprel and word.deprel.startswith("orphan") for word in sentence.words):
            balance += 1 if sentence.empty_nodes else -1
    return balance >= 0


def _answer(link: Link, relation: str | None) -> str:
    if relation is None:
        return CLASSES[NO_EDGE]
    if relation == link.label:
        return CLASSES[AS_PROPOSED]
    if link.source and relation == link.source.label:
        return CLASSES[AS_SOURCE]
    return relation if is_relation(relation) else CLASSES[AS_PROPOSED]


def fit_decisions(examples: Sequence[LabelledQuestion]) -> Classifier:
    """A classifier whose classes are `CLASSES`, and then the commonest other relations."""
    counts = Counter(example.answer for example in examples if example.answer not in CLASSES)
    classes = [*CLASSES, *(name for name, _ in counts.most_common(_MOST_CLASSES))]
    numbers = {name: number for number, name in enumerate(classes)}
    answers = [numbers.get(example.answer, AS_PROPOSED) for example in examples]
    return Classifier.fit([example.question for example in examples], answers, classes)


def _fit_endings(sites: Counter[tuple[Site, tuple[Ending, ...]]]) -> Classifier:
    """Of the recipes that give a label, the class is the one that gives the most labels."""
    uses: Counter[Ending] = Counter()
    for (_, recipes), count in sites.items():
        uses.update(dict.fromkeys(recipes, count))
    chosen = {key: max(key[1], key=uses.__getitem__) for key in sites}
    commonest = Counter(filter(Ending.is_well_formed, chosen.values())).most_common(_MOST_CLASSES)
    classes = list(dict.fromkeys([PLAIN, *(ending for ending, _ in commonest)]))
    questions, answers = [], []
    for key, count in sites.items():
        if chosen[key] in classes:
            repeats = min(count, _MOST_REPEATS)
            questions += [site_question(key[0])] * repeats
            answers += [classes.index(chosen[key])] * repeats
    return Classifier.fit(questions, answers, [ending.name for ending in classes])
