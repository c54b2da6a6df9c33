import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import TrainModel
from allennlp.common.util import import_module_and_submodules, prepare_environment
from allennlp.models.archival import load_archive
from tiny_encoder import MEMORIZE

from robertnlp_allennlp import Document, Parser, UserError, enhance
from robertnlp_allennlp.corpus.treebanks import LANGUAGES
from robertnlp_allennlp.decoding.settings import DecoderSettings, overridden
from robertnlp_allennlp.enhancing.evidence import Calibration
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.plugin.train_command import read_config
from robertnlp_allennlp.plugin.trainer import EnhancedUDTrainer

import_module_and_submodules("robertnlp_allennlp.plugin")
CONFIGS = Path(__file__).parents[2] / "training_configs"
CUSTOM = CONFIGS / "custom.jsonnet"


def metrics(run, name="metrics.json"):
    return json.loads((run / name).read_text())


def elas(model, path, tuned=False, style=None, graph="enhancer"):
    """Validation decodes with the default settings, which are tuned only after it."""
    gold, settings = (
        list(read_conllu(path)),
        {} if tuned else {"tree_bonus": 4.0, "edge_bias": -2.0},
    )
    parser = Parser.load(model, settings=settings | {"graph": graph}, style=style)
    return score(gold, parser.parse_sentences(gold))["ELAS"].f1


@pytest.fixture
def train_here(tmp_path, monkeypatch, tiny_variables):
    """Trains in this process, which is quicker than the command, and returns the training loop."""

    def train(config, overrides=None, **variables):
        for name, value in (tiny_variables | variables).items():
            monkeypatch.setenv(name, str(value))
        params = read_config(str(config), json.dumps(overrides or {}))
        params.to_file(str(tmp_path / "config.json"))
        for checkpoint in tmp_path.glob("*.th"):
            checkpoint.unlink()
        prepare_environment(params)
        loop = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
        loop.finish(loop.run())
        return loop

    return train


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.jsonnet")), ids=lambda path: path.stem)
def test_every_configuration_trains(config, train_here, fixtures, tiny_export, tmp_path):
    """Each name of a treebank stands for the fixtures, the widest classifier is narrowed, and no
    language has a word list, which takes long to pack.
    """
    text = tmp_path / "text.txt"
    text.write_text("The boat left at noon.")
    variables = {"TREEBANKS": "Tamil-TTB,English-EWT", "TEACHER": tiny_export, "UNLABELLED": text}
    overrides = {"data_loader.batches_per_epoch": 1, "model.network.biaffine_width": 16}
    if config.stem.startswith("multilingual-25"):  # two of its languages will do
        whole = read_config(str(config)).as_dict(quiet=True)
        assert len({whole["model"]["language"][name] for name in whole["train_data_path"]}) == 25
        for key in ("train_data_path", "validation_data_path"):
            overrides[key] = {name: whole[key][name] for name in ("Tamil-TTB", "English-EWT")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "robertnlp_allennlp.training.splits.resolve",
            lambda source: [fixtures / f"{Path(source).stem}.conllu"],
        )
        patch.setattr("robertnlp_allennlp.labels.dictionary.word_list", lambda _: None)
        train_here(config, overrides, **variables)
    assert 0 < metrics(tmp_path)["training_loss"] < 1000
    style = "Tamil-TTB" if config.stem.startswith("multilingual") else None
    reported = metrics(tmp_path)[f"best_validation_ELAS{f'_{style}' if style else ''}"]
    assert elas(tmp_path, fixtures / "dev.conllu", style=style) == reported


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_languages_have_the_papers_values(code):
    config = read_config(str(CONFIGS / f"{code}.jsonnet")).as_flat_dict()
    tamil = code == "ta"
    expected = {
        "model.encoder": "FacebookAI/xlm-roberta-large",
        "data_loader.token_masking": 0.15,
        "model.network.layer_dropout": 0.1,
        "model.network.hidden_dropout": 0.2,
        "model.network.attention_dropout": 0.2,
        "model.network.output_dropout": 0.5,
        "model.network.biaffine_width": 1024,
        "model.network.classifier_dropout": 0.33,
        "data_loader.batch_size": 1 if tamil else 32,
        "trainer.learning_rate_scheduler.decay": "noam",
        "trainer.learning_rate_scheduler.warmup_epochs": 5 if tamil else 1,
        "trainer.optimizer.lr": 1e-5 if tamil else 4e-5,
        "trainer.optimizer.betas": [0.9, 0.999],
        "trainer.optimizer.weight_decay": 0,
        "trainer.patience": 40 if tamil else 20,
        "trainer.max_hours": 24,
    }
    assert {key: config[key] for key in expected} == expected


@pytest.mark.parametrize(("epochs", "share"), [(1, 1.0), (4, 0.5)])
def test_noam_peaks_after_one_epoch_at_the_optimizers_rate(train_here, epochs, share):
    loop = train_here(CUSTOM, {"model.network.biaffine_width": 16}, RECIPE="paper", EPOCHS=epochs)
    assert loop.trainer.optimizer.param_groups[0]["lr"] == pytest.approx(4e-5 * share)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_reduced_precision_learns(train_here, tmp_path, precision):
    train_here(CUSTOM, MEMORIZE | {"model.precision": precision}, EPOCHS=3)
    losses = [metrics(tmp_path, f"metrics_epoch_{epoch}.json")["training_loss"] for epoch in (0, 2)]
    assert losses[1] < 0.7 * losses[0]


def test_accumulated_steps_have_the_same_gradient_in_any_precision(train_here, monkeypatch):
    norms, rescale = [], EnhancedUDTrainer.rescale_gradients
    monkeypatch.setattr(
        EnhancedUDTrainer, "rescale_gradients", lambda self: norms.append(rescale(self))
    )
    monkeypatch.setattr(torch.amp, "GradScaler", partial(torch.amp.GradScaler, init_scale=16))
    keys = MEMORIZE | {"data_loader.batches_per_epoch": 3}
    for precision, steps in (("fp32", 3), ("fp16", 3), ("fp32", 5)):  # the last group is short
        train_here(
            CUSTOM,
            keys | {"model.precision": precision, "trainer.num_gradient_accumulation_steps": steps},
        )
    assert norms == pytest.approx([norms[0]] * 3, rel=0.02)


def test_a_plain_dev_file_is_refused_where_there_are_several_styles(train_here, tiny_variables):
    with pytest.raises(UserError, match="validation_data_path must say"):
        train_here(CUSTOM, {"train_data_path": dict.fromkeys("ab", tiny_variables["TRAIN"])})


def test_a_style_masks_what_its_treebank_lacks_and_a_batch_may_mix_styles(
    train_here, fixtures, tmp_path
):
    """After one step, the network has no idea which tags belong to which style."""
    text, paths = (fixtures / "train.conllu").read_text(), {}
    other = re.sub(r"(?m)^((?:[^\t\n]*\t){4})[^\t]*", r"\1_", re.sub(r"\bnsubj\b", "csubj", text))
    for name, code, content in ("A", "en", text), ("B", "sv", other.replace("NOUN", "X")):
        (folder := tmp_path / "ud-2.16" / f"UD_{name}").mkdir(parents=True)
        (folder / "README.md").write_text("Genre: news\nLicense: CC BY 4.0\n")
        paths[name] = str(folder / f"{code}_tiny-ud-train.conllu")
        Path(paths[name]).write_text(content)
    keys = {
        "train_data_path": paths,
        "validation_data_path": paths,
        "data_loader.batches_per_epoch": 1,
    }
    train_here(CUSTOM, keys | {"model.version": "3.1"})

    gold = list(read_conllu(paths["A"]))
    parser = Parser.load(tmp_path)
    first, second = parser.parse_documents(Document(sentences=gold, style=name) for name in paths)
    assert (first.language, second.language) == ("en", "sv")
    for result, lacks in (first, {"X", "csubj"}), (second, {"NOUN", "nsubj"}):
        words = [word for sentence in result.sentences for word in sentence.words]
        labels = {edge.label for sentence in result.sentences for edge in sentence.edges}
        assert not lacks & {
            *labels,
            *(word.upos for word in words),
            *(word.deprel for word in words),
        }
        assert {bool(word.xpos) for word in words} == {result is first}
    card = StoredModel(tmp_path).description.card
    assert (card.version, card.sources[1].name, card.sources[1].release) == ("3.1", "UD B", "2.16")
    assert card.sources[1].licence == "CC BY 4.0" and card.dev_scores.keys() == {"A", "B"}


def test_the_decoder_is_tuned_on_dev_unless_its_numbers_are_given(train_here, fixtures, tmp_path):
    dev = fixtures / "train.conllu"
    train_here(CUSTOM, MEMORIZE, EPOCHS=4, DEV=dev)
    untuned, tuned = (elas(tmp_path, dev, tuned, graph="biaffine") for tuned in (False, True))
    reported = metrics(tmp_path)
    assert reported["best_validation_biaffine_ELAS"] == untuned < tuned == reported["tuned_ELAS"]
    assert reported["best_validation_enhancer_ELAS"] == elas(tmp_path, dev) != tuned
    assert StoredModel(tmp_path).style(0).enhancer.calibration != Calibration()
    train_here(CUSTOM, MEMORIZE, PRESET="paper")
    assert StoredModel(tmp_path).style(0).settings == overridden(
        DecoderSettings(), {"preset": "paper"}
    )


def test_the_time_limit_stops_training(train_here, tmp_path):
    train_here(CUSTOM, {"trainer.max_hours": 1e-9}, EPOCHS=5)
    assert metrics(tmp_path)["epoch"] == 0 and (tmp_path / "model.tar.gz").exists()


def test_a_model_without_a_segmenter_refuses_raw_text(train_here, tmp_path):
    train_here(CUSTOM, {"data_loader.passage_share": 0})
    assert Parser.load(tmp_path).parse_words(["We", "left"]).edges
    with pytest.raises(UserError, match="without a segmenter"):
        Parser.load(tmp_path)("We left.")


def test_a_user_chooses_the_style(train_here, allennlp, tiny_archive, fixtures, tmp_path):
    """Two treebanks with the same sentences disagree on one label."""
    plain, other = fixtures / "train.conllu", tmp_path / "other.conllu"
    other.write_text(re.sub(r"\bdet\b", "amod", plain.read_text()))
    paths = {"plain": str(plain), "other": str(other)}
    data = {"train_data_path": paths, "validation_data_path": paths}
    train_here(CUSTOM, MEMORIZE | data, EPOCHS=20)
    for style, label in (("plain", "det"), ("other", "amod")):
        (sentence,) = Parser.load(tmp_path, style=style)("The ferry left the harbour at dawn.")
        assert sentence.edges[0].label == label
        assert metrics(tmp_path)[f"best_validation_ELAS_{style}"] > 90

    with pytest.raises(UserError, match="has several styles; set --style .* other, plain"):
        Parser.load(tmp_path)
    for model in (tmp_path, tiny_archive):
        with pytest.raises(UserError, match="has no style third"):
            Parser.load(model, style="third")
    assert Parser.load([tiny_archive, tmp_path], style="plain")("The ferry left.")
    archive = tmp_path / "model.tar.gz"
    stock = Parser(load_archive(archive, overrides={"model.style": "plain"}).model.router)
    scores = json.loads(allennlp("evaluate", archive, plain, "--style", "plain").stdout)
    gold = list(read_conllu(plain))
    assert 90 < score(gold, stock.parse_sentences(gold))["ELAS"].f1 == pytest.approx(scores["ELAS"])


def test_the_documented_command_reads_ud_root_and_saves_to_runs(
    allennlp, tiny_encoder, fixtures, tmp_path
):
    (treebank := tmp_path / "UD_Arabic-PADT").mkdir()
    command = ["train", "training_configs/ar.jsonnet", "--include-package", "robertnlp_allennlp"]
    variables = {"UD_ROOT": str(tmp_path), "ENCODER": str(tiny_encoder), "EPOCHS": "1"}
    for split in ("train", "dev"):
        text = (fixtures / f"{split}.conllu").read_text()
        without_deps = re.sub(
            r"(?m)^\d+\.\d.*\n", "", re.sub(r"(?m)\t[^\t\n]*(\t[^\t\n]*)$", r"\t_\1", text)
        )
        (treebank / f"ar_padt-ud-{split}.conllu").write_text(without_deps)

    refused = allennlp(*command, env=variables | {"PRESET": "paper"}, cwd=tmp_path, check=False)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert ".conllu, line 1: the DEPS column is empty" in refused.stderr
    result = allennlp(*command, env=variables, cwd=tmp_path)
    assert "makes them with the universal enhancer" in result.stdout
    assert re.search(r"epoch 1: loss \S+ dev ELAS \d", result.stderr)
    run = tmp_path / "runs" / "ar"
    assert Parser.load(run / "model.tar.gz").name == "Arabic-PADT"
    gold = list(read_conllu(fixtures / "train.conllu"))
    kept = Parser.load(run).parse_sentences(gold, keep_tags=True)
    assert list(kept) == list(enhance(gold)) and "biaffine_ELAS" not in str(metrics(run))
    with pytest.raises(UserError, match="no biaffine"):
        Parser.load(run, settings={"preset": "paper"})
    curves = [next((run / "log" / kind).iterdir()).read_bytes() for kind in ("train", "validation")]
    assert b"loss" in curves[0] and b"ELAS" in curves[1]


def test_a_kill_loses_no_finished_epoch(allennlp, tiny_variables, tmp_path):
    variables = tiny_variables | {"EPOCHS": "12"}
    arguments = ["train", CUSTOM, "-s", tmp_path, "-o", json.dumps(MEMORIZE)]

    def stop_after(epochs, how, *more):
        command = [sys.executable, "-m", "robertnlp_allennlp.plugin.cli", *arguments, *more]
        with subprocess.Popen(
            command, env=os.environ | variables, stderr=subprocess.DEVNULL
        ) as process:
            while not (tmp_path / f"metrics_epoch_{epochs}.json").exists():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(how)
            try:
                return process.wait(timeout=60)
            finally:
                process.kill()

    assert stop_after(2, signal.SIGKILL) == -signal.SIGKILL
    first = metrics(tmp_path, "metrics_epoch_1.json")
    (curves,) = (tmp_path / "log" / "validation").iterdir()
    assert curves.read_bytes().count(b"validation/ELAS") >= 2
    (tmp_path / ".partial-00000000-model_state_e9_b0.th").write_bytes(b"cut short")
    assert stop_after(5, signal.SIGTERM, "--recover") == 130
    assert Parser.load(tmp_path / "model.tar.gz").parse_words(["We", "left"]).edges
    allennlp(*arguments, "--recover", env=variables)
    assert not list(tmp_path.glob(".partial*"))
    assert metrics(tmp_path, "metrics_epoch_1.json") == first and metrics(tmp_path)["epoch"] == 11
    assert elas(tmp_path, variables["DEV"]) == metrics(tmp_path)["best_validation_ELAS"]


def test_two_processes_give_exact_dev_metrics(allennlp, tiny_variables, fixtures, tmp_path):
    """The development file has an odd number of sentences, so the shares differ."""
    dev = tmp_path / "dev.conllu"
    dev.write_text(
        "".join(each.to_conllu() for each in list(read_conllu(fixtures / "train.conllu"))[:9])
    )
    overrides = json.dumps(MEMORIZE | {"distributed": {"cuda_devices": [-1, -1]}})
    variables = tiny_variables | {"DEV": str(dev), "EPOCHS": "5"}
    allennlp("train", CUSTOM, "-s", tmp_path / "run", "-o", overrides, env=variables)
    assert 20 < elas(tmp_path / "run", dev) == metrics(tmp_path / "run")["best_validation_ELAS"]


def test_it_trains_on_real_arabic_labels(train_here, ud_root, tmp_path, validate):
    sample = shutil.copy(ud_root / "samples" / "ar-gold-examples.conllu", tmp_path)
    train_here(CUSTOM, {"data_loader.batches_per_epoch": 2}, TRAIN=sample, DEV=sample)
    text = (ud_root / "samples" / "ar-raw.txt").read_text()[:300]
    validate("".join(sentence.to_conllu() for sentence in Parser.load(tmp_path)(text)))
