import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load
from tiny_encoder import MEMORIZE

from robertnlp_allennlp import Parser
from robertnlp_allennlp.commands.main import main
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score

CUSTOM = Path(__file__).parents[2] / "training_configs" / "custom.jsonnet"


def weights(archive):
    with tarfile.open(archive) as tar:
        return load(tar.extractfile("weights.safetensors").read())


@pytest.fixture(scope="module")
def trained(once, allennlp, tiny_variables):
    def train(name, **variables):
        def make(run):
            options = "-s", run, "-o", json.dumps(MEMORIZE)
            allennlp("train", CUSTOM, *options, env=tiny_variables | variables)

        return once(f"average-{name}", make) / "model.tar.gz"

    return train


def test_the_mean_of_fine_tunings_is_a_model(robertnlp, trained, tiny_archive, fixtures, tmp_path):
    tuned = trained("tuned", START_FROM=str(tiny_archive), SEED="2")
    members, output = [tiny_archive, tuned, tuned], tmp_path / "mean.tar.gz"
    robertnlp("average", *members, "-o", output)

    first, second, mean = map(weights, (tiny_archive, tuned, output))
    assert mean.keys() == first.keys()
    assert not np.allclose(first["relations.weight"], second["relations.weight"])
    for name, values in mean.items():
        np.testing.assert_allclose(values, (first[name] + 2 * second[name]) / 3, atol=1e-6)
    gold = list(read_conllu(fixtures / "train.conllu"))
    assert score(gold, Parser.load(output).parse_sentences(gold))["ELAS"].f1 > 80


def test_what_has_no_useful_mean_is_refused(
    trained, tiny_archive, tiny_export, tiny_variables, tmp_path, capsys
):
    others = {
        "is too far from": [trained("unrelated", SEED="2")],
        "other labels": [trained("other", TRAIN=tiny_variables["DEV"])],
        "is exported": [tiny_export],
        "at least two": [],
    }
    for message, rest in others.items():
        assert main(["average", str(tiny_archive), *map(str, rest), "-o", f"{tmp_path}/mean"]) == 1
        assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

    assert main(["average", *[str(tiny_archive)] * 2, "-o", str(tiny_archive)]) == 1
    assert "exists already" in capsys.readouterr().err
