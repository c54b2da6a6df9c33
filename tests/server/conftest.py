import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from robertnlp_allennlp import Parser


class Server(NamedTuple):
    url: str
    pid: int


@pytest.fixture(scope="session")
def server(tiny_export):
    """The real command. It must stop when asked to, and have had nothing to complain about."""
    options = ["--model", tiny_export, "--threads", "1", "--port", "0", "--alias", "english"]
    process = subprocess.Popen(
        [sys.executable, "-m", "robertnlp_allennlp", "serve", *options, "--max-bytes", "100000"],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
    )
    try:
        announcement = process.stderr.readline()
        assert "serving on http://127.0.0.1:" in announcement
        yield Server(announcement.split()[-1], process.pid)
        process.terminate()
        assert "Traceback" not in (log := process.communicate(timeout=30)[1]), log
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def parser(tiny_export):
    return Parser.load(tiny_export, threads=1)
