"""What is trained on beside a treebank's own train split."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.trees import tree_fault
from robertnlp_allennlp.training.corpus import Corpus
from robertnlp_allennlp.training.examples import ExampleMaker
from robertnlp_allennlp.training.made_up import make_up
from robertnlp_allennlp.training.splits import read_source
from robertnlp_allennlp.training.steps import StepMaker, StepSettings


def test_made_up_sentences_have_valid_trees_of_both_kinds(ud_root, validate):
    treebank = list(read_conllu(ud_root / "UD_English-EWT" / "en_ewt-ud-dev.conllu"))
    before = [sentence.to_conllu() for sentence in treebank]
    made = make_up(treebank, 60)
    assert [sentence.to_conllu() for sentence in treebank] == before
    assert not any(map(tree_fault, made))
    gapped, sharing = made[:40], made[40:]
    assert len(sharing) == 20
    for sentence in gapped:
        orphan = [word for word in sentence.words if word.deprel == "orphan"][-1]
        subject = sentence.node(orphan.head)
        assert subject.deprel == "conj" and sentence.node(subject.head).deprel == "root"
    for sentence in sharing:
        pairs = [(sentence.node(w.head), w) for w in sentence.words if w.deprel == "conj"]
        assert any(
            (word.head, word.deprel) == (first.id, "obj") and word.id > second.id
            for first, second in pairs
            for word in sentence.words
        )
    for number, sentence in enumerate(made):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.spelled_text()}"]
    validate("".join(sentence.to_conllu() for sentence in made))


def test_a_treebank_without_a_train_split_holds_back_a_tenth(ud_root):
    def ids(source):
        return [sentence.sent_id for sentence in read_source(f"ud:{source}")]

    learn, check, dev = (ids(f"Swedish-Talbanken/{split}") for split in ("learn", "check", "dev"))
    assert sorted(learn + check) == sorted(dev) and 0.08 < len(check) / len(dev) < 0.12
    assert ids("Tamil-TTB/learn") == ids("Tamil-TTB/train")
    assert ids("Tamil-TTB/check") == ids("Tamil-TTB/dev")
    with pytest.raises(UserError, match="has no folder UD_Elvish-Old"):
        ids("Elvish-Old/learn")


@pytest.fixture(scope="module")
def corpus(fixtures):
    train, dev = (list(read_conllu(fixtures / f"{name}.conllu")) for name in ("train", "dev"))
    trees = [replace(sentence, edges=[], empty_nodes=[]) for sentence in dev]
    return Corpus.learn({"graphs": train, "trees": trees}, {}, ["xx", "xx"])


def test_a_languages_styles_share_their_words(corpus):
    own, other = (corpus.treebanks[name] for name in ("trees", "graphs"))
    forms = {form for sentence in own for form in sentence.forms()}
    word = next(w for s in other for w in s.words if w.form not in forms and w.lemma != w.form)
    assert corpus.styles[1].lemmatizer.lemma(word.form, word.upos, []) == word.lemma


@pytest.mark.parametrize("share, times", [(None, 3), (0.5, 0.5)])
def test_added_sentences_take_their_share_and_teach_no_new_layer(corpus, share, times):
    inputs, sentences = Parser.load("en").pipeline.scorer.inputs, corpus.treebanks["graphs"]
    make = ExampleMaker(corpus, inputs)
    assert not any(example.has_graph for example in make.added(sentences, 1))
    examples = make(sentences, 0) + make.added(3 * sentences, 0)
    settings = StepSettings(batch_size=8, passes=2, added_share=share)
    steps = StepMaker(examples, inputs, settings, corpus.inventory.edits)
    epoch = steps.epoch(np.random.default_rng(0))
    drawn = Counter(example.is_added for step in epoch for example in step.examples)
    assert drawn == {False: 2 * len(sentences), True: 2 * times * len(sentences)}
