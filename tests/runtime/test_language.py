import pytest

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.runtime import loading


@pytest.fixture
def built_in(tiny_export, monkeypatch):
    monkeypatch.setattr(loading, "BUILT_IN_FOLDER", tiny_export)


@pytest.mark.parametrize("text", ["Der Hund schläft im Garten.", "Привет, мир!", "வணக்கம் உலகம்"])
def test_another_language_is_refused_unless_the_model_is_named(built_in, text):
    with pytest.raises(UserError, match="doesn't look like English.*--model en"):
        Parser.load()(text)
    assert Parser.load("en")(text)[0].edges


@pytest.mark.parametrize(
    "text", ["We left early.", "Phosphorylated kinases upregulate signalling.", "Zoë Ørsted", "42!"]
)
def test_english_with_unknown_words_is_parsed(built_in, text):
    assert Parser.load()(text)[0].edges


def test_a_missing_built_in_model_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "BUILT_IN_FOLDER", tmp_path / "none")
    with pytest.raises(UserError, match="no built-in model.*--model"):
        Parser.load()
