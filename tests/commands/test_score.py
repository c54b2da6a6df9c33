import gzip
import json

import pytest
from udtools import udeval

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import METRICS


@pytest.fixture
def gold(fixtures):
    return fixtures / "dev.conllu"


def test_json_agrees_with_udeval(robertnlp, gold, tmp_path):
    text = "".join(part.to_conllu() for part in read_conllu(gold) if not part.empty_nodes)
    paths = [tmp_path / "gold.conllu", tmp_path / "system.conllu"]
    paths[0].write_text(text)
    paths[1].write_text(text.replace("obl:at", "obl:on").replace("\tdet\t", "\tamod\t"))
    reference = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
    printed = json.loads(robertnlp("score", *paths, "--json").stdout)
    assert printed["ELAS"]["f1"] < printed["EULAS"]["f1"] == 100
    measures = ("precision", "recall", "f1")
    assert printed == {
        name: pytest.approx({key: 100 * getattr(reference[name], key) for key in measures})
        for name in METRICS
    }


def test_text_tables_from_a_compressed_file_and_a_pipe(robertnlp, gold, tmp_path):
    packed = tmp_path / "gold.conllu.gz"
    packed.write_bytes(gzip.compress(gold.read_bytes()))
    system = gold.read_text().replace("0:root|3:conj:and", "3:conj:and")
    output = robertnlp("score", packed, "-", "--by", stdin=system).stdout
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert [table.split()[0] for table in output.split("\n\n")] == [
        "metric",
        "relation",
        "enhancement",
    ]
    assert "Sentences 100.00 100.00 100.00 6 6 6" in rows
    assert "root 100.00 85.71 92.31 6 7 6" in rows
    assert "extra roots 0.00 0.00 0.00 0 1 0" in rows
    assert "other - - - 0 0 0" in rows


def test_one_breakdown_as_json(robertnlp, gold):
    system = gold.read_text().replace("5.1:obj", "5.1:obl")
    result = robertnlp("score", "--by", "enhancement", "--json", gold, "-", stdin=system)
    printed = json.loads(result.stdout)
    assert list(printed) == [*METRICS, "by_enhancement"]
    assert printed["by_enhancement"]["gapping"] == pytest.approx(
        {"precision": 200 / 3, "recall": 200 / 3, "f1": 200 / 3}
        | {"correct": 2, "gold": 3, "system": 3}
    )


def test_a_file_without_deps_gets_a_warning(robertnlp, gold):
    trees = "".join(sentence.to_conllu() for sentence in read_conllu(gold, "tree"))
    result = robertnlp("score", "-", gold, "--json", stdin=trees)
    assert "<stdin> has no DEPS" in result.stderr
    assert json.loads(result.stdout)["LAS"]["f1"] == 100


def test_bad_input_gets_one_line(robertnlp, fixtures, gold, tmp_path):
    (tmp_path / "empty.conllu").touch()
    for arguments, message in [
        ((gold, fixtures / "train.conllu"), "train.conllu, line 1: the texts differ"),
        ((gold, tmp_path / "absent.conllu"), "absent.conllu: No such file"),
        ((tmp_path / "empty.conllu",) * 2, "empty.conllu: there are no sentences"),
        (("-", "-"), "only one of the two files"),
    ]:
        result = robertnlp("score", *arguments, check=False)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert message in result.stderr
