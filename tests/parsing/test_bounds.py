"""What the built-in model costs on hostile input, and what it leaves behind."""

import os
import random
import subprocess
import sys

import pytest

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.telemetry import _OFF

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's /proc")
PEAK = """
import sys
from robertnlp_allennlp.commands.main import main
main(sys.argv[1:])
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""
HASHES = " ".join(random.Random(seed).randbytes(64).hex() for seed in range(999))


@pytest.mark.parametrize(
    ("name", "text", "megabytes"),
    [
        ("rules.txt", ("=" * 79 + "\n") * 400, 800),
        ("syllables.txt", "각닭 " * 3000, 800),
        ("hashes.words", HASHES, 1200),
    ],
    ids=["rules", "syllables", "hashes"],
)
def test_memory_is_bounded(tmp_path, name, text, megabytes):
    (tmp_path / name).write_text(text)
    arguments = ["parse", name, "-o", "out.conllu", "--model", "en", "--threads", "16"]
    peak = subprocess.check_output([sys.executable, "-c", PEAK, *arguments], cwd=tmp_path)
    assert int(peak) < megabytes * 1000
    forms = [form for each in read_conllu(tmp_path / "out.conllu") for form in each.forms()]
    assert "".join(forms) == "".join(text.split())


WATCHED = """
import os, threading, time
seen = set()
def watch():
    while True:
        for name in os.listdir("/proc/self/fd"):
            seen.add(os.path.realpath(f"/proc/self/fd/{name}"))
        time.sleep(0.001)
threading.excepthook = lambda _: watch()
threading.Thread(target=watch, daemon=True).start()
%s
print(sum("socket:" in name for name in list(seen)), os.environ["ORT_DISABLE_TELEMETRY"])
"""


@pytest.mark.parametrize(
    "code",
    [
        "from robertnlp_allennlp import Parser; Parser.load()('We left.')",
        "from robertnlp_allennlp.commands.main import main; main(['parse', '-o', os.devnull])",
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('robertnlp'); nlp('We left.')",
    ],
    ids=["Parser", "command", "spaCy"],
)
def test_parsing_writes_nothing_into_a_fresh_home_and_opens_no_socket(tmp_path, code):
    """ONNX Runtime keeps quiet where it sees CI's variables, so the environment is bare."""
    if "spacy" in code:  # urllib3, which it imports, opens a socket to see if there is IPv6
        code = f"import urllib3; time.sleep(0.05); seen.clear(); {code}"
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    command = [sys.executable, "-c", WATCHED % code]
    printed = subprocess.run(
        command, input="We left.", capture_output=True, text=True, env=environment, check=True
    )
    assert printed.stdout == "0 1\n" and not list(tmp_path.rglob("*"))


def test_the_users_own_choice_of_telemetry_stands():
    code = "import os, robertnlp_allennlp; print(*(os.environ[name] for name in %r))" % [*_OFF]
    printed = subprocess.check_output([sys.executable, "-c", code], env=dict.fromkeys(_OFF, "own"))
    assert printed.split() == [b"own"] * len(_OFF)
