from pathlib import Path

import pytest

import robertnlp_allennlp
from robertnlp_allennlp.enhancing.enhancer import Enhancer
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer

ENGLISH = Path(robertnlp_allennlp.__file__).parent / "models" / "en" / "styles" / "0"


@pytest.fixture(scope="session")
def treebank(fixtures):
    return list(read_conllu(fixtures / "train.conllu"))


@pytest.fixture(scope="session")
def makers(treebank):
    return {
        "universal": GraphMaker.universal(),
        "english": GraphMaker(Enhancer.load(ENGLISH), Relexicalizer.load(ENGLISH)),
        "fitted": GraphMaker.fit(treebank),
    }
