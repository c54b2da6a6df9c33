import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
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


def command(module):
    def run(*arguments, stdin="", check=True, env=None, cwd=None):
        result = subprocess.run(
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
