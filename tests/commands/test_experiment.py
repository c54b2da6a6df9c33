import json
import shutil

import pytest

from robertnlp_allennlp.commands import experiment
from robertnlp_allennlp.commands.main import main
from robertnlp_allennlp.graphs.conllu_format import read_conllu


@pytest.fixture
def project(tmp_path, fixtures, monkeypatch):
    """A working folder with the configurations, and a UD_ROOT of small stand-in treebanks."""
    for treebank in ("English-EWT", "English-GUM", "Tamil-TTB"):
        folder = tmp_path / "ud" / f"UD_{treebank}"
        folder.mkdir(parents=True)
        for split, fixture in {"train": "train", "dev": "dev", "test": "dev"}.items():
            shutil.copy(fixtures / f"{fixture}.conllu", folder / f"x-ud-{split}.conllu")
    shutil.copytree(fixtures.parent / "training_configs", tmp_path / "training_configs")
    monkeypatch.setenv("UD_ROOT", str(tmp_path / "ud"))
    for name in ("ENCODER", "EPOCHS", "PRESET", "RECIPE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_experiment_trains_joins_parses_and_scores(
    project, robertnlp, tiny_encoder, fixtures, validate
):
    options = ["--members", 2, "--epochs", 1, "--encoder", tiny_encoder, "--recipe", "fast"]
    table = robertnlp("experiment", "en", "--test", *options).stdout.splitlines()

    folder = project / "runs" / "experiment" / "en"
    configs = [json.loads(path.read_text()) for path in sorted(folder.glob("*/config.json"))]
    assert [config["train_data_path"] for config in configs] == [
        {"English-EWT": "ud:English-EWT/train"},
        {"English-GUM": "ud:English-GUM/train"},
    ]
    assert configs[0]["pytorch_seed"] != configs[1]["pytorch_seed"]
    gold, system = folder / "test.gold.conllu", folder / "test.system.conllu"
    assert list(read_conllu(gold)) == 2 * list(read_conllu(fixtures / "dev.conllu"))
    validate(system.read_text(encoding="utf-8"))
    elas = json.loads(robertnlp("score", gold, system, "--json").stdout)["ELAS"]["f1"]
    assert [line.split() for line in table] == [
        ["Language", "ELAS", "Paper"],
        ["English", f"{elas:.2f}", "87.88", "without", "English-PUD"],
        ["Average", f"{elas:.2f}", "87.88"],
    ]


@pytest.fixture
def calls(project, monkeypatch):
    """The commands that the experiment asks for, recorded instead of run."""
    calls = []

    def record(program, *arguments, variables=None, capture=False):
        calls.append((" ".join(map(str, [program, *arguments])), variables))
        return json.dumps({"ELAS": {"f1": 50 if "/ta/" in calls[-1][0] else 80}})

    monkeypatch.setattr(experiment, "_call", record)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return calls


def leave(member, *names):
    member.mkdir(parents=True)
    for name in names:
        (member / name).touch()


def test_finished_members_are_skipped_and_interrupted_ones_recovered(project, calls):
    leave(project / "r/en/1-English-EWT", "config.json", "model.tar.gz", "metrics.json")
    leave(project / "r/en/2-English-GUM", "config.json", "model.tar.gz")
    assert main(["experiment", "en", "--members", "3", "--runs", "r", "--preset", "paper"]) == 0
    train = "allennlp train training_configs/en.jsonnet -s r/en/"
    assert [command for command, _ in calls] == [
        f"{train}2-English-GUM --recover",
        f"{train}3-English-EWT",
        "robertnlp ensemble r/en/1-English-EWT/model.tar.gz r/en/2-English-GUM/model.tar.gz"
        " r/en/3-English-EWT/model.tar.gz -o r/en/ensemble.json"
        " --treebank ud:English-EWT/train ud:English-GUM/train",
    ]
    assert calls[1][1] == {"PRESET": "paper", "TREEBANK": "English-EWT", "SEED": "3"}


def test_members_trained_with_other_settings_are_not_reused(project, calls, capsys):
    assert main(["experiment", "ta", "--epochs", "1"]) == 0
    leave(project / "runs/experiment/ta/1-Tamil-TTB", "config.json")
    assert main(["experiment", "ta", "--epochs", "1"]) == 0
    assert main(["experiment", "ta"]) == 1
    assert 'other settings, {"EPOCHS": "1"}' in capsys.readouterr().err


def test_the_table_averages_over_languages_and_trankit_gets_their_names(calls, capsys):
    options = ["--test", "--preset", "paper", "--trankit-python", "sh"]
    assert main(["experiment", "ta", "en", *options]) == 0
    parses = [command for command, _ in calls if command.startswith("robertnlp parse")]
    assert parses[0].endswith(
        "--preset paper --segmenter trankit --trankit-python sh --trankit-language tamil"
    )
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Tamil        50.00   59.33",
        "English      80.00   87.88  without English-PUD",
        "Average      65.00   73.60",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("en xx", "unknown language 'xx'"),
        ("en ar", "no folder UD_Arabic-PADT"),
        ("en --configs elsewhere", "en.jsonnet: no such file"),
        ("en --test --trankit-python nowhere/python", "nowhere/python: no such program"),
    ],
)
def test_what_is_missing_is_found_before_any_training(calls, capsys, arguments, message):
    assert main(["experiment", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert calls == []


def test_a_failed_step_stops_the_experiment_and_is_named(capfd):
    with pytest.raises(experiment.UserError, match="status 1: SEED=1 robertnlp score 'a b' c"):
        experiment._call("robertnlp", "score", "a b", "c", variables={"SEED": "1"})
    assert "a b" in capfd.readouterr().err.splitlines()[-1]
