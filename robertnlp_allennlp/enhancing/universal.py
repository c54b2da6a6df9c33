"""The built-in enhancer that follows the UD guidelines in any language."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from robertnlp_allennlp.enhancing.classifier import Question
from robertnlp_allennlp.enhancing.completion import UniversalCompleter
from robertnlp_allennlp.enhancing.decisions import AS_PROPOSED, CLASSES, NO_EDGE, Decider
from robertnlp_allennlp.enhancing.enhancer import Enhancer
from robertnlp_allennlp.enhancing.features import WORD
from robertnlp_allennlp.enhancing.fitting import LabelledQuestion, Lessons, fit_decisions, usable
from robertnlp_allennlp.enhancing.lexicon import DATA, Lexicon
from robertnlp_allennlp.enhancing.links import Kind
from robertnlp_allennlp.enhancing.moves import Moves
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.labels.spelling import Spelling

_LOWEST_SHARE = 0.3


def universal_enhancer(scheme: LabelScheme | None = None) -> Enhancer:
    """The universal enhancer. With a treebank's `scheme`, labels get only its markers and cases."""
    return replace(_stored(), completer=UniversalCompleter(scheme)) if scheme else _stored()


@cache
def _stored() -> Enhancer:
    return Enhancer.load(DATA)


@cache
def universal_relexicalizer() -> Relexicalizer:
    """Spells each marker by the lemmas of its function words, or by their forms without them."""
    spelling = Spelling(by_lemmas=True, table={}, by_citation=True)
    return Relexicalizer(lemmas=True, spelling=spelling, doubtful=(), relations=())


def fit_universal(treebanks: Iterable[Sequence[Sentence]]) -> Enhancer:
    """Learn what the guidelines leave open from several treebanks, without their words or tags.

    Of their words, it keeps only which verbs take an object.
    """
    graphs = list(map(usable, treebanks))
    lexicon = Lexicon.learn(sentence for treebank in graphs for sentence in treebank)
    lexicon = replace(lexicon, pronouns=frozenset())
    examples: list[LabelledQuestion] = []
    for treebank in graphs:
        lessons = Lessons(treebank, LabelScheme.learn(treebank), lexicon, Moves())
        examples += _open_questions(lessons.examples)
    return Enhancer(
        lexicon=lexicon,
        moves=Moves(),
        decider=Decider(fit_decisions(examples), True, frozenset(), frozenset()),
        completer=UniversalCompleter(),
        restores_predicates=True,
    )


def _open_questions(examples: Sequence[LabelledQuestion]) -> Iterator[LabelledQuestion]:
    """The doubtful edges, of the groups that the treebank annotates at all."""
    likely = [example for example in examples if example.verdict.accepts]
    seen = Counter(example.group for example in likely)
    present = Counter(example.group for example in likely if example.answer != CLASSES[NO_EDGE])
    for example in examples:
        group, answer = example.group, example.answer
        if example.verdict.is_sure or present[group] < _LOWEST_SHARE * seen[group]:
            continue
        if answer != CLASSES[NO_EDGE]:
            is_own = example.group == Kind.GAP and answer not in CLASSES
            answer = base_relation(answer) if is_own else CLASSES[AS_PROPOSED]
        features = [name for name in example.question.features if not name.startswith(WORD)]
        yield example._replace(
            question=Question(features, example.question.expected), answer=answer
        )
