import subprocess
import sys

import pytest

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.model.locating import BUILT_IN_FOLDER


@pytest.fixture(scope="module")
def parser():
    return Parser.load()


def test_the_readmes_command_gives_the_graph(robertnlp, validate):
    output = robertnlp("parse", stdin="Ana bought and ate a pear.\n").stdout
    validate(output)
    (sentence,) = parse_conllu(output)
    assert [word.lemma for word in sentence.words] == ["Ana", "buy", "and", "eat", "a", "pear", "."]
    assert {(edge.head, edge.dependent, edge.label) for edge in sentence.edges} >= {
        (0, 2, "root"),
        (2, 1, "nsubj"),
        (4, 1, "nsubj"),
        (2, 4, "conj:and"),
        (6, 5, "det"),
    }


def test_it_parses_the_fixtures_from_raw_text(parser, fixtures):
    gold = list(read_conllu(fixtures / "train.conllu"))
    scores = score(gold, parser(" ".join(sentence.text for sentence in gold)))
    assert scores["Words"].f1 > 97 and scores["Sentences"].f1 > 90 and scores["ELAS"].f1 > 85


def test_it_is_small_and_needs_no_training_library():
    assert sum(path.stat().st_size for path in BUILT_IN_FOLDER.rglob("*")) <= 40_000_000
    code = "import sys, robertnlp_allennlp as r; r.Parser.load()('We left.'); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in imported
    assert not {"torch", "transformers", "allennlp", "sklearn"} & set(imported)


@pytest.mark.parametrize("text", ["Der Hund schläft im Garten.", "Привет, мир!", "வணக்கம் உலகம்"])
def test_another_language_is_refused_unless_the_model_is_named(parser, text):
    with pytest.raises(UserError, match="no installed model covers [GRT].*--model en"):
        parser(text)
    assert Parser.load("en")(text)[0].edges


@pytest.mark.parametrize(
    "text", ["We left early.", "Phosphorylated kinases upregulate signalling.", "Zoë Ørsted", "42!"]
)
def test_english_with_unknown_words_is_parsed(parser, text):
    assert parser(text)[0].edges
