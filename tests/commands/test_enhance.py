"""`robertnlp enhance`."""

import gzip

import pytest

from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.scoring import score

# With a decomposed accent, a comment that ends in a space, and a stale graph.
GIVEN = """\
# sent_id = a
#odd comment\x20
1	Zoe\u0301	Zoe\u0301	PROPN	_	_	2	nsubj	9:stale	Note=a b
2	goes	go	VERB	_	_	0	root	_	_
2.1	old	_	_	_	_	_	_	2:conj	_
3	home	home	ADV	_	_	2	advmod	_	_
4	and	and	CCONJ	_	_	5	cc	_	_
5	Ivo	Ivo	PROPN	_	_	2	conj	_	_
6-7	tothe	_	_	_	_	_	_	_	Kept=Yes
6	to	to	ADP	_	_	8	case	_	_
7	the	the	DET	_	_	8	det	_	_
8	#1	#1	NOUN	_	_	5	orphan	_	_

"""
EXPECTED = """\
# sent_id = a
#odd comment\x20
1	Zoe\u0301	Zoe\u0301	PROPN	_	_	2	nsubj	2:nsubj	Note=a b
2	goes	go	VERB	_	_	0	root	0:root	_
3	home	home	ADV	_	_	2	advmod	2:advmod	_
4	and	and	CCONJ	_	_	5	cc	5.1:cc	_
5	Ivo	Ivo	PROPN	_	_	2	conj	5.1:nsubj	_
5.1	_	_	_	_	_	_	_	0:root|2:conj:and	_
6-7	tothe	_	_	_	_	_	_	_	Kept=Yes
6	to	to	ADP	_	_	8	case	8:case	_
7	the	the	DET	_	_	8	det	8:det	_
8	#1	#1	NOUN	_	_	5	orphan	5.1:obl:to	_

"""


def test_only_deps_and_empty_nodes_change(robertnlp):
    assert robertnlp("enhance", stdin=GIVEN + EXPECTED).stdout == EXPECTED * 2


def test_untidy_and_compressed_files_give_the_same_result(robertnlp, tmp_path):
    untidy = "\ufeff\n" + GIVEN.replace("= a\n", "= a\n\n") + "\n\n" + GIVEN[:-1] + GIVEN.strip()
    (tmp_path / "a.conllu").write_bytes(untidy.replace("\n", "\r\n").encode())
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(GIVEN.encode()))
    (tmp_path / "empty.conllu").touch()
    robertnlp("enhance", "a.conllu", "empty.conllu", "b.conllu.gz", "-o", "out", cwd=tmp_path)
    assert (tmp_path / "out").read_bytes() == EXPECTED.encode() * 4


def test_it_learns_from_a_treebank(robertnlp, fixtures, validate):
    train = fixtures / "train.conllu"
    output = robertnlp("enhance", train, "--train", train).stdout
    validate(output)
    assert score(read_conllu(train), parse_conllu(output))["ELAS"].f1 > 99


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["broken.conllu", "-o", "out"], "broken.conllu, line 14: can't enhance the sentence"),
        (["trees.conllu", "--train", "trees.conllu"], "trees.conllu: no sentence has both"),
        (["trees.conllu", "-o", "trees.conllu"], "the output would replace an input"),
        (["--train", "-"], "only one file can be standard input"),
        (["missing.conllu"], "missing.conllu: No such file"),
    ],
)
def test_a_fault_is_one_line(robertnlp, tmp_path, arguments, message):
    (tmp_path / "trees.conllu").write_text("1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    (tmp_path / "broken.conllu").write_text(GIVEN + "1\tGo\t_\t_\t_\t_\t_\t_\t_\t_\n\n", "utf-8")
    result = robertnlp("enhance", *arguments, check=False, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()
