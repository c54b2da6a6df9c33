"""A model of several styles and languages, exported as small as can be, and trained on from."""

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.export import weights
from robertnlp_allennlp.export.graphs import export_model
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.network import quantized
from robertnlp_allennlp.training.start import Start

CUSTOM = Path(__file__).parents[2] / "training_configs" / "custom.jsonnet"


@pytest.fixture(scope="module")
def archive(allennlp, tiny_variables, tiny_export, tmp_path_factory):
    """It starts from an exported model, and hardly moves."""
    folder, train = tmp_path_factory.mktemp("styles"), tiny_variables["TRAIN"]
    (folder / "odd.conllu").write_text(Path(train).read_text().replace("\tDT\t", "\tZZ\t"))
    changes = {
        "train_data_path": {"a-odd": str(folder / "odd.conllu"), "default": train},
        "validation_data_path": {"default": train},
        "model.language": "xx",
        "model.default_styles": ["default"],
        "data_loader.added": {"default": tiny_variables["DEV"]},
        "data_loader.made_up": 0.2,
        "data_loader.batches_per_epoch": 1,
        "trainer.learning_rate_scheduler.warmup_epochs": 1000,
    }
    variables = tiny_variables | {"START_FROM": str(tiny_export)}
    run = allennlp("train", CUSTOM, "-s", folder / "run", "-o", json.dumps(changes), env=variables)
    assert "starts anew" not in run.stderr
    return folder / "run"


def test_training_goes_on_from_an_exported_model(archive):
    description = StoredModel(archive).description
    assert description.inventory.styles == ("default", "a-odd")
    assert "dev.conllu" in [source.name for source in description.card.sources]
    assert description.card.dev_scores["default"]["ELAS"] > 90


def test_an_export_of_the_first_release_is_no_start(fixtures):
    with pytest.raises(UserError, match="to train on from it, name a training archive"):
        Start.from_model(fixtures / "format-1" / "export.tar.gz")


def test_the_smallest_export_still_agrees_with_its_archive(
    archive, tmp_path, monkeypatch, fixtures
):
    monkeypatch.setattr(weights, "LARGEST_FILE", 30_000)
    monkeypatch.setattr(quantized, "SMALLEST_QUANTIZED", 1024)
    export_model(archive, tmp_path, four_bit_embeddings=True, default_styles=True)
    assert (tmp_path / "weights-2.bin").exists()
    full, small = (StoredModel(path).description.inventory for path in (archive, tmp_path))
    assert small.styles == ("default",) and set(small.upos) == set(full.upos)
    gold = list(read_conllu(fixtures / "train.conllu"))
    trained, exported = (
        list(Parser.load(model, style="default").parse_sentences(gold))
        for model in (archive, tmp_path)
    )
    assert all(counts.f1 > 97 for counts in score(trained, exported).values())

    original = load_file(StoredModel(archive).weights("test"))
    restored = Start.from_model(tmp_path).weights
    assert restored.keys() == original.keys()
    for name in (name for name in original if "styles" not in name and "xpos" not in name):
        error = torch.dist(restored[name], original[name])
        assert error <= (0.11 if "pieces.weight" in name else 0.03) * original[name].norm(), name
