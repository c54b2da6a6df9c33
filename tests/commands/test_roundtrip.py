import io
import re
import shutil
from dataclasses import replace

import pytest
from udtools import udeval

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse


def udeval_elas(*paths):
    loaded = []
    for path in paths:
        flat = (replace(each, edges=collapse(each), empty_nodes=[]) for each in read_conllu(path))
        text = io.StringIO("".join(sentence.to_conllu() for sentence in flat))
        loaded.append(udeval.load_conllu(text, str(path), {}))
    return 100 * udeval.evaluate(*loaded)["ELAS"].f1


def ceiling(report):
    return float(re.match(r"ELAS ceiling (\S+)", report)[1])


def causes(report):
    return {cause: int(count) for cause, count in re.findall(r"^(\w.*): (\d+)$", report, re.M)}


def conllu(*sentences):
    """From sentences whose words are written as `form=DEPS`. They have no basic tree."""
    return "".join(
        "".join(
            "\t".join([str(number), word.split("=")[0], *"______", word.split("=")[1], "_\n"])
            for number, word in enumerate(sentence.split(), 1)
        )
        + "\n"
        for sentence in sentences
    )


def test_nothing_is_lost_by_default(robertnlp, fixtures, validate, tmp_path):
    gold, output = fixtures / "train.conllu", tmp_path / "out.conllu"
    report = robertnlp("roundtrip", gold, "--train", gold, "-o", output).stdout
    validate(output.read_text(encoding="utf-8"))
    assert ceiling(report) == udeval_elas(gold, output) == 100
    assert causes(report) == {}


def test_the_paper_loses_gapping_and_further_roots(robertnlp, fixtures, validate, tmp_path):
    gold, train, output = fixtures / "dev.conllu", fixtures / "train.conllu", tmp_path / "out"
    result = robertnlp("roundtrip", gold, "--train", train, "--preset", "paper", "-o", "-")
    validate(result.stdout)
    output.write_text(result.stdout, encoding="utf-8")
    assert ceiling(result.stderr) == pytest.approx(udeval_elas(gold, output), abs=0.005)
    assert causes(result.stderr) == {"path through an empty node": 3, "further root": 1}
    assert re.search(r"1  conj:and>obj +first in dev-3, word 6", result.stderr)


def test_each_loss_has_its_cause(robertnlp, tmp_path):
    train = tmp_path / "train.conllu"
    train.write_text(conllu("go=0:root to=3:case it=1:obl:to us=1:obj now=1:advmod .=1:punct"))
    gold = conllu(
        "go=0:root to=3:case it=1:obl:towards",
        "go=0:root Tom=1:vocative",
        "go=0:root it=1:advmod|1:obj",
        "go=0:root it=1:obj .=1:punct|2:punct",
    )
    report = robertnlp("roundtrip", "-", "--train", train, stdin=gold).stdout
    assert "4 of 12 gold edges are lost" in report
    assert causes(report) == {
        "wrong marker": 1,
        "label not in training": 1,
        "second label on one pair": 1,
        "shared dependent": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "<stdin>: no enhanced graphs, since it has no sentences"),
        (conllu("go=_"), "<stdin>: no enhanced graphs, since its DEPS column is empty"),
        (conllu("go=0:root" + " on=1:obj" * 1000), "<stdin>, line 1: a sentence must have under"),
    ],
    ids=["empty", "no DEPS", "too long"],
)
def test_bad_input_gets_one_line(robertnlp, fixtures, text, message):
    train = fixtures / "train.conllu"
    result = robertnlp("roundtrip", "-", "--train", train, stdin=text, check=False)
    assert result.returncode == 1
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_the_output_never_replaces_an_input(robertnlp, fixtures, tmp_path):
    train = shutil.copy(fixtures / "train.conllu", tmp_path)
    gold = fixtures / "dev.conllu"
    result = robertnlp("roundtrip", gold, "--train", train, "-o", train, check=False)
    assert "would replace an input" in result.stderr
    assert (tmp_path / "train.conllu").read_bytes() == (fixtures / "train.conllu").read_bytes()


@pytest.mark.parametrize("name", ["UD_Slovak-SNK", "UD_Dutch-LassySmall"])
def test_a_real_treebank_comes_back(robertnlp, ud_root, validate, tmp_path, name):
    sentences = list(read_conllu(next((ud_root / name).glob("*-dev.conllu"))))
    cut = len(sentences) * 4 // 5
    train, gold, output = (tmp_path / part for part in ("train", "gold", "out"))
    for path, part in ((train, sentences[:cut]), (gold, sentences[cut:])):
        path.write_text("".join(sentence.to_conllu() for sentence in part), encoding="utf-8")
    report = robertnlp("roundtrip", gold, "--train", train, "-o", output).stdout
    validate(output.read_text(encoding="utf-8"))
    assert ceiling(report) == pytest.approx(udeval_elas(gold, output), abs=0.005)
    assert ceiling(report) >= 99.2
    assert f"\n{sum(causes(report).values())} of " in report
