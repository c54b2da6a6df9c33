from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from allennlp.data import Vocabulary

from robertnlp_allennlp import Parser
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.inference.batching import Budget
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.inference.torch_backend import to_tensors
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.plugin.data_loader import Teaching
from robertnlp_allennlp.plugin.model import EnhancedUDModel
from robertnlp_allennlp.training.distillation import Teacher
from robertnlp_allennlp.training.examples import ExampleMaker, sentence_batch
from robertnlp_allennlp.training.loss import LossWeights, parser_loss
from robertnlp_allennlp.training.start import Start
from robertnlp_allennlp.training.steps import StepMaker, StepSettings

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def model(tiny_archive, fixtures):
    """Starts from the trained model, with a second, smaller treebank."""
    treebanks = {name: list(read_conllu(fixtures / f"{name}.conllu")) for name in ("train", "dev")}
    sizes = {"biaffine_width": 32, "last_wordpiece": True}
    built = EnhancedUDModel(
        Vocabulary.empty(),
        treebanks,
        "test",
        "",
        start_from=tiny_archive,
        network=sizes,
        precision="fp32",
    )
    return built.eval()


@pytest.fixture
def examples(model):
    make = ExampleMaker(model.corpus, model.inputs)
    treebanks = enumerate(model.corpus.treebanks.values())
    return [example for style, treebank in treebanks for example in make(treebank, style)]


def edge_logits(network, inputs):
    return network.edge_logits(network.score_trees(**inputs)["vectors"], inputs["nodes"])[0]


def steps(model, examples, **settings):
    return StepMaker(examples, model.inputs, StepSettings(**settings), model.corpus.inventory.edits)


def test_the_edge_loss_is_cross_entropy_over_all_pairs(model, examples):
    chosen = [example for example in examples if not len(example.paths)][:4]
    arrays = sentence_batch(chosen, model.inputs, 0.0, np.random.default_rng(0))
    inputs, targets = (to_tensors(each, CPU) for each in arrays)
    logits, expected = edge_logits(model.network, inputs), 0
    for row, example in enumerate(chosen):
        gold = {(head, dependent): label for head, dependent, label in example.edges.tolist()}
        for head, dependent in np.ndindex((len(example.words) + 1,) * 2):
            if dependent not in (0, head):
                expected -= logits[row, head, dependent].log_softmax(0)[
                    gold.get((head, dependent), 0)
                ]
    loss = parser_loss(model.network, inputs, targets, LossWeights(tree=0, tags=0), stems=1)
    torch.testing.assert_close(loss, expected, atol=1e-3, rtol=1e-3)


def test_a_step_has_the_same_loss_whole_in_parts_and_across_processes(model, examples):
    maker = steps(model, examples, batch_size=32, token_masking=0.0)
    (step,) = maker.epoch(np.random.default_rng(0))[:1]

    def loss(budget, processes):
        parts = [
            p
            for rank in range(processes)
            for p in maker.parts(step, budget, rank=rank, processes=processes)
        ]
        return sum(model(part)["loss"].item() for part in parts) / processes, len(parts)

    (whole, few), (split, many) = loss(Budget(10**6, 10**9), 1), loss(Budget(40, 300), 1)
    assert few == 2 and many > 8
    assert split == pytest.approx(whole, rel=1e-4)
    assert loss(Budget(40, 300), 40)[0] == pytest.approx(whole, rel=1e-4)


@pytest.mark.parametrize("passes", [1, 3])
@pytest.mark.parametrize("size", [{"batch_size": 5}, {"batch_wordpieces": 60}])
def test_an_epoch_of_one_treebank_has_each_sentence_once_a_pass(model, examples, size, passes):
    own = [example for example in examples if example.style == 0]
    epoch = steps(model, own, passes=passes, **size).epoch(np.random.default_rng(0))
    drawn = Counter(id(each) for step in epoch for each in step.examples)
    assert drawn == dict.fromkeys(map(id, own), passes)


def test_balanced_sampling_draws_a_small_treebank_as_often_as_a_large_one(model, examples):
    epoch = steps(model, examples, batch_size=4, balance=0.0).epoch(np.random.default_rng(0))
    assert Counter(each.style for step in epoch for each in step.examples) == {0: 16, 1: 16}


def test_token_masking_masks_its_share_of_whole_words(model, examples):
    inputs, _ = sentence_batch(examples * 8, model.inputs, 0.15, np.random.default_rng(0))
    masked = inputs["pieces"][inputs["word_ends"]] == model.inputs.wordpieces.special.mask
    assert (masked[:, 0] == masked[:, 1]).all()
    assert masked.mean() == pytest.approx(0.15, abs=0.03)


def gradients(model, sentences):
    examples = ExampleMaker(model.corpus, model.inputs)(sentences, 0)
    arrays = sentence_batch(examples, model.inputs, 0.0, np.random.default_rng(0))
    stems = len(model.corpus.inventory.stems)
    model.zero_grad()
    parser_loss(
        model.network, *(to_tensors(each, CPU) for each in arrays), LossWeights(), stems
    ).backward()
    found = model.network.named_parameters()
    return {
        name: each.grad.clone() for name, each in found if each.grad is not None and each.grad.any()
    }


@pytest.mark.parametrize(
    ("columns", "silent"),
    [
        ([], "edges."),
        (["xpos"], "taggers.xpos."),
        (["feats"], "taggers.feats."),
        (["lemma"], "taggers.lemma_rules."),
        (["head", "deprel"], "relations."),
    ],
)
def test_a_missing_layer_adds_nothing_to_the_loss(model, fixtures, columns, silent):
    whole, other = list(read_conllu(fixtures / "dev.conllu"))[1:3]
    words = [replace(word, **dict.fromkeys(columns)) for word in other.words]
    lacking = replace(other, words=words, edges=other.edges if columns else [], origin=None)
    assert not any(name.startswith(silent) for name in gradients(model, [lacking]))
    alone, together = gradients(model, [whole]), gradients(model, [lacking, whole])
    assert any(name.startswith(silent) for name in alone)
    for name in (name for name in alone if name.startswith(silent)):
        torch.testing.assert_close(together[name], alone[name], atol=1e-4, rtol=1e-3)


def test_a_teachers_labels_are_made_once_and_have_a_style(
    model, tiny_export, tmp_path, monkeypatch
):
    (tmp_path / "more.txt").write_text("The boat left at noon.")
    make, inventory = ExampleMaker(model.corpus, model.inputs), model.corpus.inventory

    def taught(**keys):
        examples = make(model.corpus.treebanks["train"], 0)
        Teaching([str(tiny_export)], [str(tmp_path / "more.txt")], **keys).teach(
            examples, make, inventory
        )
        return examples

    *own, added = taught(student_style="dev")
    assert (added.style, added.sentence.text) == (1, "The boat left at noon.")
    assert all((each.weights == 1).all() for each in own) and (added.weights < 1).any()
    with pytest.raises(UserError, match="student_style.*train, dev"):
        taught()
    monkeypatch.setattr(Parser, "load", lambda *_, **__: pytest.fail("the teacher was loaded"))
    np.testing.assert_array_equal(taught(student_style="dev")[-1].weights, added.weights)


def test_soft_targets_are_the_teachers_probabilities_by_name(model, examples, tiny_archive):
    teacher, labels = Parser.load(tiny_archive).pipeline.scorer, model.corpus.inventory.edges[::-1]
    labels = (labels[-1], *labels[:-1])
    example = examples[-1]
    Teacher(tiny_archive).soften([example], labels, weight=1.0)
    (expected,) = teacher.read([Unscored(example.sentence.forms(), "default")]).edge_table()[0]
    soft = [
        (*edge, weight)
        for edge, weight in zip(example.edges, example.weights, strict=True)
        if weight
    ]
    assert len(soft) >= len(example.words)
    for head, dependent, label, weight in soft:
        assert weight == expected[head, dependent, teacher.inventory.edges.index(labels[label])]


def test_a_starting_models_classes_keep_their_weights_in_a_new_order(tiny_archive):
    start, trained = Start.from_model(tiny_archive), Parser.load(tiny_archive).pipeline.scorer
    old = start.inventory
    new = replace(old, edges=(*old.edges[:3], "unseen", *old.edges[:3:-1]), upos=old.upos[::-1])
    network = Network(start.shape, trained.description.settings, new).eval()
    start.copy_into(network, new, [None])
    original = Network(start.shape, trained.description.settings, old).eval()
    original.load_state_dict(start.weights)
    inputs = to_tensors(
        trained.inputs.for_sentences([trained.inputs.split(["We", "left"])], [0])._asdict(), CPU
    )

    before, after = edge_logits(original, inputs), edge_logits(network, inputs)
    torch.testing.assert_close(after[..., 4:], before[..., 4:].flip(-1))
    before, after = (each.score_trees(**inputs)["upos"] for each in (original, network))
    torch.testing.assert_close(after, before.flip(-1))
