import pytest

from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.integrations import spacy_graphs


@pytest.fixture
def gapped(nlp, fixtures):
    """ "Tom carried pears and Ines apples." with its right graph, whatever the model would say."""
    sentence = list(read_conllu(fixtures / "dev.conllu"))[2]
    doc = nlp.make_doc(sentence.text)
    for word, token in zip(sentence.words, doc, strict=True):
        word.start, word.end = token.idx, token.idx + len(token)
    spacy_graphs.store(doc, [sentence])
    return doc, sentence
