import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from forked import run_allennlp
from hypothesis import HealthCheck, settings
from udtools import Validator

REPOSITORY = Path(__file__).parent.parent

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def fixtures():
    return REPOSITORY / "fixtures"


@pytest.fixture(scope="session")
def ud_root():
    if "UD_ROOT" not in os.environ:
        pytest.skip("UD_ROOT is not set")
    return Path(os.environ["UD_ROOT"])


def command(module, start=subprocess.run):
    def run(*arguments, stdin="", check=True, env=None, cwd=None):
        result = start(
            [sys.executable, "-m", module, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONPATH": str(REPOSITORY), **(env or {})},
            cwd=cwd,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert not check or result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def robertnlp():
    return command("robertnlp_allennlp")


@pytest.fixture(scope="session")
def validate(tmp_path_factory):
    """Asserts that CoNLL-U text passes `udvalidate --lang ud --level 2`."""
    path = tmp_path_factory.mktemp("validate") / "output.conllu"

    def check(text):
        path.write_text(text, encoding="utf-8", newline="\n")
        report = io.StringIO()
        state = Validator(lang="ud", level=2, output=report).validate_files([str(path)])
        assert state.passed(), report.getvalue() + text[:3000]

    return check


@pytest.fixture(scope="session")
def allennlp():
    return command("robertnlp_allennlp.plugin.cli", run_allennlp)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Builds a folder once for all of pytest-xdist's workers."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def build(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return build


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test reaches the model hub, uses the user's settings for it, or writes to their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("HF_")]:
            patch.delenv(name)
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("ROBERTNLP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(once, fixtures):
    def make(folder):
        from tiny_encoder import write_tiny_encoder

        write_tiny_encoder(folder, fixtures / "train.conllu")

    return once("encoder", make)


@pytest.fixture(scope="session")
def tiny_variables(tiny_encoder, fixtures):
    """What `custom.jsonnet` needs for a run on the fixtures."""
    files = {"TRAIN": str(fixtures / "train.conllu"), "DEV": str(fixtures / "dev.conllu")}
    return files | {"ENCODER": str(tiny_encoder), "EPOCHS": "1"}


@pytest.fixture(scope="session")
def tiny_archive(once, allennlp, tiny_variables):
    """A model that has nearly learned `fixtures/train.conllu` by heart."""
    from tiny_encoder import MEMORIZE

    def make(run):
        variables = tiny_variables | {"DEV": tiny_variables["TRAIN"], "EPOCHS": "40"}
        config = REPOSITORY / "training_configs" / "custom.jsonnet"
        allennlp("train", config, "-s", run, "-f", "-o", json.dumps(MEMORIZE), env=variables)

    return once("run", make) / "model.tar.gz"


@pytest.fixture(scope="session")
def tiny_export(once, robertnlp, tiny_archive):
    return once("export", lambda folder: robertnlp("export", tiny_archive, folder))
