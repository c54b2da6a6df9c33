"""The word decoder, judged by UD's own validator."""

import io
from dataclasses import replace
from functools import cache
from itertools import product
from time import process_time

import numpy as np
import pytest
from udtools import Validator

from robertnlp_allennlp.decoding import repair
from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.decoding.rules import TaggedTree, faults, tag_kind
from robertnlp_allennlp.decoding.scores import TreeScores, log_softmax
from robertnlp_allennlp.decoding.settings import DecoderSettings, overridden
from robertnlp_allennlp.decoding.tagset import Tagset
from robertnlp_allennlp.decoding.tree import decode_tree
from robertnlp_allennlp.decoding.words import WordDecoder
from robertnlp_allennlp.graphs.sentence import Sentence, Word
from robertnlp_allennlp.graphs.trees import is_tree
from robertnlp_allennlp.graphs.universal import RELATIONS, UPOS_TAGS

FEATURES = ("_", "ExtPos=ADP", "ExtPos=PROPN", "Polarity=Neg", "Poss=Yes", "Typo=Yes")
UD = Inventory(
    relations=(*sorted(RELATIONS - {"root"}), "aux:pass", "nsubj:outer", "nsubj:pass"),
    upos=tuple(sorted(UPOS_TAGS)),
    feats=FEATURES,
)


@cache
def validator():
    return Validator(lang="ud", level=3, output=None, max_store=10**6)


def sentence_of(heads, relations, upos, feats=None):
    columns = zip(heads, relations, upos, feats or ["_"] * len(heads), strict=True)
    return Sentence(
        [
            Word(number, "w", upos=tag, feats=bundle, head=head, deprel=relation)
            for number, (head, relation, tag, bundle) in enumerate(columns, 1)
        ]
    )


def errors(*columns):
    """The validator's errors, and its warning about orphans."""
    sentence = sentence_of(*columns)
    sentence.comments = ["# sent_id = 1", f"# text = {sentence.spelled_text()}"]
    state = validator().validate_file_handle(io.StringIO(sentence.to_conllu()))
    found = {e.testid for e in state.error_tracker if e.is_error() or e.testid == "orphan-parent"}
    return found | set(state.delayed_feature_errors) & {"goeswith-missing-typo"}


def columns(analysis):
    return analysis.heads, analysis.relations, analysis.upos, analysis.feats


class Network:
    """Random scores for one sentence. `favoured` relations are likelier than the others."""

    def __init__(self, inventory, words, seed, favoured=()):
        random = np.random.default_rng(seed)

        def logits(*shape):
            return 3 * random.standard_normal(shape, np.float32)

        arcs = logits(words + 1, words + 1)
        np.fill_diagonal(arcs, -1e9)
        self.scores = TreeScores(
            log_softmax(arcs.T).T,
            upos=logits(words, len(inventory.upos)),
            feats=logits(words, len(inventory.feats)) if inventory.feats else None,
        )
        self.table = logits(min(words + 1, 50), words + 1, len(inventory.relations))
        self.table += 6 * np.isin(inventory.relations, favoured)
        self.calls = 0

    def relations(self, heads, dependents):
        self.calls += 1
        return self.table[heads % len(self.table), dependents]

    def decoded(self, decoder):
        return decoder(self.scores, self.relations)

    def prefer(self, inventory, heads, relations, upos):
        """Make this analysis the likeliest by far."""
        for word, (head, relation, tag) in enumerate(zip(heads, relations, upos, strict=True), 1):
            self.scores.arcs[:, word] -= 60
            self.scores.arcs[head, word] = 0
            self.scores.upos[word - 1, inventory.upos.index(tag)] += 30
            if head:
                self.table[head, word, inventory.relations.index(relation)] += 30
        return self


FAVOURED = [
    (),
    ("punct",),
    ("punct", "conj", "nsubj", "obj"),
    ("goeswith", "fixed", "advmod"),
    ("det", "nmod", "obl", "cop", "orphan"),
]


@pytest.mark.parametrize("favoured", FAVOURED)
def test_faults_are_found_where_the_validator_finds_errors(favoured):
    """On valid analyses with one word changed, which are on the border between the two."""
    decoder, random, verdicts = WordDecoder(UD, Tagset()), np.random.default_rng(0), set()
    for seed in range(60):
        valid = columns(Network(UD, 7, seed, favoured).decoded(decoder))
        for column, values in enumerate((range(1, 8), UD.relations, UD.upos, UD.feats)):
            heads, relations, upos, feats = changed = [own.copy() for own in valid]
            word = random.choice(np.flatnonzero(heads))
            changed[column][word] = values[random.integers(len(values))]
            if not is_tree(heads):
                continue
            found = list(faults(TaggedTree.of_words(heads, relations, map(tag_kind, upos, feats))))
            if "goeswith" in relations and any(fault.rule == "tag:advmod" for fault in found):
                continue  # the validator lets an adverb that is split in two have any tag
            assert bool(found) == bool(errors(*changed)), changed
            verdicts.add(bool(found))
    assert verdicts == {False, True}


@pytest.mark.parametrize("favoured", FAVOURED)
@pytest.mark.parametrize("steps", [repair.MOST_STEPS, 0], ids=["search", "last resort"])
def test_random_scores_give_a_valid_analysis(favoured, steps, monkeypatch):
    monkeypatch.setattr(repair, "MOST_STEPS", steps)
    decoder, plain = WordDecoder(UD, Tagset()), WordDecoder(UD, Tagset(), rules=False)
    mended = 0
    for seed in range(40):
        network = Network(UD, 1 + seed % 16, seed, favoured)
        analysis = network.decoded(decoder)
        assert not errors(*columns(analysis))
        mended += bool(errors(*columns(network.decoded(plain))))
        for word, (head, relation) in enumerate(zip(*analysis[:2], strict=True), 1):
            expected = np.exp(network.scores.arcs[head, word])
            if head:
                odds = np.exp(network.table[head, word])
                expected *= odds[UD.relations.index(relation)] / odds.sum()
            assert analysis.probabilities[word - 1] == pytest.approx(expected, rel=1e-3)
    assert mended > 20


def test_a_single_fault_gets_the_likeliest_valid_analysis():
    """Brute force: the validator refuses every analysis that scores higher."""
    small = Inventory(relations=("aux", "conj", "obj", "punct"), upos=("AUX", "NOUN", "PUNCT"))
    decoder, plain = WordDecoder(small, Tagset()), WordDecoder(small, Tagset(), rules=False)
    trees = [heads for heads in product(range(4), repeat=3) if is_tree(list(heads))]
    tried, changed = 0, set()
    for seed in range(400):
        network = Network(small, 3, seed)
        # Each pair's best relation is equally likely, so the unmended analysis is the likeliest.
        network.table = log_softmax(3 * network.table.argsort(2).astype(np.float32))
        first = network.decoded(plain)
        tree = TaggedTree.of_words(*first[:2], (tag_kind(tag, "_") for tag in first.upos))
        greedy = network.scores.arcs[:, 1:].argmax(0).tolist()
        if len(list(faults(tree))) != 1 or first.heads != greedy:
            continue

        def total(heads, relations, upos, network=network):
            return sum(
                network.scores.arcs[head, word]
                + network.scores.upos[word - 1, small.upos.index(tag)]
                + (network.table[head, word, small.relations.index(relation)] if head else 0)
                for word, head, relation, tag in zip((1, 2, 3), heads, relations, upos, strict=True)
            )

        found = columns(network.decoded(decoder))[:3]
        assert not errors(*found)
        for heads in trees:
            labellings = product(*(small.relations if head else ["root"] for head in heads))
            for rival in product([heads], labellings, product(small.upos, repeat=3)):
                assert total(*rival) <= total(*found) + 1e-4 or errors(*rival)
        changed |= {at for at in range(3) if found[at] != columns(first)[at]}
        if (tried := tried + 1) == 20:
            break
    assert tried == 20 and changed == {0, 1, 2}


def test_a_valid_analysis_is_kept_and_asks_for_its_relations_once():
    valid = [2, 3, 0, 3], ["det", "nsubj", "root", "punct"], ["DET", "NOUN", "VERB", "PUNCT"]
    inventory = replace(UD, feats=())
    network = Network(inventory, 4, 0).prefer(inventory, *valid)
    assert columns(network.decoded(WordDecoder(inventory, Tagset()))) == (*valid, None)
    assert network.calls == 1


def test_a_style_keeps_a_habit_of_its_treebank_but_not_a_slip():
    inventory = replace(UD, feats=())
    habit = [2, 0], ["conj", "root"], ["NOUN", "VERB"]
    slip = [0, 1, 1], ["root", "obj", "obj"], ["VERB", "NOUN", "NOUN"]
    usual = [0, 1], ["root", "obj"], ["VERB", "NOUN"]
    treebank = [sentence_of(*each) for each in [habit] * 5 + [slip] + [usual] * 200]
    decoder = WordDecoder(inventory, Tagset.learn(treebank, []))
    kept, mended = (
        columns(Network(inventory, len(each[0]), 0).prefer(inventory, *each).decoded(decoder))
        for each in (habit, slip)
    )
    assert kept[:3] == habit and errors(*habit)
    assert errors(*slip) and "too-many-objects" not in errors(*mended)


@pytest.mark.parametrize("learned", [False, True])
def test_a_label_set_that_is_not_universal_is_left_alone(learned):
    inventory = Inventory(relations=("det", "nn", "punct"), upos=(".", "DT", "NN"))
    own = [3, 3, 0, 3], ["det", "nn", "root", "punct"], ["DT", "NN", "NN", "."]
    tagset = Tagset.learn([sentence_of(*own)], []) if learned else Tagset()
    network = Network(inventory, 4, 0).prefer(inventory, *own)
    assert columns(network.decoded(WordDecoder(inventory, tagset)))[:3] == own


def test_a_tag_takes_the_likeliest_features_whose_values_it_was_seen_with():
    feats = ("_", "Case=Nom", "Case=Nom|Number=Plur", "Number=Plur", "Tense=Past")
    inventory = Inventory(relations=("dep",), upos=("NOUN", "PRON", "VERB"), feats=feats)
    usual = [("NOUN", feats[1]), ("NOUN", feats[3]), ("PRON", feats[2]), ("VERB", feats[4])]
    seen = [*usual * 600, ("NOUN", "Tense=Past")]
    treebank = [sentence_of([0], ["root"], [tag], [bundle]) for tag, bundle in seen]
    allowed = [*product(("NOUN", "PRON"), feats[1:4]), usual[3]]
    network = Network(inventory, 50, 0)
    analysis = network.decoded(WordDecoder(inventory, Tagset.learn(treebank, [])))
    for word, pair in enumerate(zip(analysis.upos, analysis.feats, strict=True)):
        upos = dict(zip(inventory.upos, network.scores.upos[word], strict=True))
        bundles = dict(zip(feats, network.scores.feats[word], strict=True))
        totals = {(tag, bundle): upos[tag] + bundles[bundle] for tag, bundle in allowed}
        assert pair == max(totals, key=totals.get)


def test_the_papers_preset_decodes_without_rules():
    rules = overridden(DecoderSettings(), {"preset": "paper"}).valid_trees
    network = Network(UD, 100, 0)
    analysis = network.decoded(WordDecoder(UD, Tagset(), rules=rules))
    assert analysis.heads == decode_tree(network.scores.arcs)
    assert analysis.upos == [UD.upos[best] for best in network.scores.upos.argmax(1)]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0.0])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_degenerate_scores_give_a_valid_analysis(value):
    network = Network(UD, 6, 0)
    for array in (network.scores.arcs, network.scores.upos, network.scores.feats, network.table):
        array[:] = value
    inventory = replace(UD, relations=("punct", *sorted(set(UD.relations) - {"punct"})))
    assert not errors(*columns(network.decoded(WordDecoder(inventory, Tagset()))))


@pytest.mark.parametrize("favoured", FAVOURED[:2])
def test_the_longest_sentence_of_garbage_takes_bounded_time(favoured):
    network, decoder = Network(UD, 999, 0, favoured), WordDecoder(UD, Tagset())
    start = process_time()
    heads, relations, upos, feats = columns(network.decoded(decoder))
    assert process_time() - start < 5
    assert is_tree(heads)
    assert not list(faults(TaggedTree.of_words(heads, relations, map(tag_kind, upos, feats))))


@pytest.mark.parametrize(("words", "moves"), [(50, False), (300, True)])
def test_only_a_very_long_sentence_trades_a_far_head_for_a_near_one(words, moves):
    inventory = Inventory(relations=("dep",), upos=("X",))
    network = Network(inventory, words, 0)
    arcs = network.scores.arcs
    arcs[:] = -50
    arcs[range(words), range(1, words + 1)] = 0
    arcs[[1, words - 1], words] = np.log([0.8, 0.2])
    analysis = network.decoded(WordDecoder(inventory, Tagset()))
    assert analysis.heads[-1] == (words - 1 if moves else 1)
    assert analysis.probabilities[-1] == pytest.approx(0.2 if moves else 0.8)
