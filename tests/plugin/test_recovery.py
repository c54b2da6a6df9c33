"""What can go wrong around checkpoints gives one line, and loses nothing."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

CUSTOM = Path(__file__).parents[2] / "training_configs" / "custom.jsonnet"


def test_a_run_whose_data_has_changed_is_not_recovered(allennlp, tiny_variables, tmp_path):
    text, train = Path(tiny_variables["TRAIN"]).read_text(), tmp_path / "train.conllu"
    train.write_text(text)
    command, variables = (
        ["train", CUSTOM, "-s", tmp_path / "run"],
        tiny_variables | {"TRAIN": str(train)},
    )
    allennlp(*command, env=variables)
    archive = (tmp_path / "run" / "model.tar.gz").read_bytes()
    # The first has other classes. The second has as many, under other names.
    for changed in (text.partition("\n\n")[0], text.replace("\tDT\t", "\tZZ\t")):
        train.write_text(changed)
        result = allennlp(*command, "--recover", env=variables, check=False)
        assert result.returncode == 1 and "its training data has changed" in result.stderr
        assert (tmp_path / "run" / "model.tar.gz").read_bytes() == archive


def test_a_checkpoint_that_finds_no_room_gives_one_line(tiny_variables, tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "robertnlp_allennlp.plugin.cli", "train", CUSTOM, "-s", tmp_path],
        env=os.environ | tiny_variables,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2),
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert result.stderr.endswith(f"can't write in {tmp_path}: file too large\n")
    assert not list(tmp_path.glob(".partial*")) and not list(tmp_path.glob("*.th"))


def test_a_run_that_is_killed_within_an_epoch_goes_on_from_there(
    allennlp, tiny_variables, tmp_path
):
    changes = {
        "trainer.checkpointer.save_every_num_seconds": 0,
        "data_loader.batch_wordpieces": 40,
        "data_loader.passes": 4,
    }
    command = ["train", str(CUSTOM), "-s", str(tmp_path), "-o", json.dumps(changes)]
    with subprocess.Popen(
        [sys.executable, "-m", "robertnlp_allennlp.plugin.cli", *command],
        env=os.environ | tiny_variables,
        stderr=subprocess.DEVNULL,
    ) as process:
        while process.poll() is None and not steps_saved(tmp_path) > 3:
            time.sleep(0.01)
        process.kill()
    assert steps_saved(tmp_path) > 3 and not (tmp_path / "model.tar.gz").exists()
    result = allennlp(*command, "--recover", env=tiny_variables)
    assert "epoch 1: loss" in result.stderr and (tmp_path / "model.tar.gz").exists()
    assert json.loads((tmp_path / "metrics.json").read_text())["training_loss"] > 1


def steps_saved(run):
    return max((int(path.stem.rpartition("_b")[2]) for path in run.glob("model_*e0_b*")), default=0)


def test_a_run_whose_added_data_has_changed_is_not_recovered(allennlp, tiny_variables, tmp_path):
    text, added = Path(tiny_variables["DEV"]).read_text(), tmp_path / "added.conllu"
    added.write_text(text)
    changes = json.dumps({"data_loader.added": str(added)})
    command = ["train", CUSTOM, "-s", tmp_path / "run", "-o", changes]
    allennlp(*command, env=tiny_variables)
    added.write_text(2 * text)
    result = allennlp(*command, "--recover", env=tiny_variables, check=False)
    assert result.returncode == 1 and "its training data has changed" in result.stderr
