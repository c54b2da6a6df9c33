import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Sentence, Word
from robertnlp_allennlp.labels.lemma_rules import apply_rule, lemma_rule, tidy
from robertnlp_allennlp.labels.lemmas import LEXICON_FILE, Lemmatizer
from robertnlp_allennlp.labels.plain import plain

words = st.text("abAB|%7CßİǅΣé_", min_size=1) | st.text(
    st.characters(exclude_categories=["Z", "C"]), min_size=1
).map(lambda text: unicodedata.normalize("NFC", text))


@given(words, words)
def test_a_rule_gives_its_lemma_back(form, lemma):
    if lemma == lemma.strip():
        assert apply_rule(lemma_rule(form, lemma), form) == tidy(plain(lemma))


@pytest.mark.parametrize(
    "pairs",
    [
        [("Ponies", "pony"), ("cities", "city")],
        [("Mira", "Mira"), ("NASA", "NASA"), ("iPhone", "iPhone")],
        [("The", "the"), ("boat", "boat"), ("12", "12")],
        [("PARIS", "Paris"), ("oslo", "Oslo")],
        [("nejmladší", "mladý"), ("Nejtvrdší", "tvrdý")],
        [("gewerkt", "werken"), ("gefietst", "fietsen")],
    ],
)
def test_words_that_inflect_alike_share_a_rule(pairs):
    assert len({lemma_rule(form, lemma) for form, lemma in pairs}) == 1


SAME, PLURAL, NAME = lemma_rule("a", "a"), lemma_rule("cups", "cup"), lemma_rule("Tom", "Tom")


@pytest.fixture(scope="module")
def lemmatizer(tmp_path_factory):
    rows = [("went", "go", "VERB"), ("saw", "saw", "NOUN"), ("saw", "see", "VERB")]
    rows += [("'s", "be", "AUX"), ("'s", "be", "AUX"), ("'s", "have", "AUX")]
    rows += [("oaks", "oak", "PROPN"), ("Bare", None, "ADJ")]
    folder = tmp_path_factory.mktemp("lemmas")
    Lemmatizer.fit([Sentence([Word(1, *row)]) for row in rows]).save(folder)
    return Lemmatizer.load(folder)


@pytest.mark.parametrize(
    ("form", "upos", "rules", "expected"),
    [
        ("went", "VERB", [SAME], "go"),
        ("WENT", "VERB", [SAME], "go"),
        ("saw", "VERB", [SAME], "see"),
        ("saw", "NOUN", [PLURAL], "saw"),
        ("'s", "AUX", [SAME, lemma_rule("'s", "have")], "have"),
        ("'s", "AUX", [SAME], "be"),
        ("Oaks", "PROPN", [lemma_rule("Alps", "Alp")], "Oak"),
        ("Plums", "NOUN", [lemma_rule("ponies", "pony"), PLURAL, SAME], "plum"),
        ("Geese", "NOUN", [PLURAL], "geese"),
        ("s", "NOUN", [PLURAL], "s"),
        ("Ines", "PROPN", ["not a rule", NAME], "Ines"),
        ("Bare", "ADJ", [], "Bare"),
    ],
)
def test_lexicon_then_rules(lemmatizer, form, upos, rules, expected):
    assert lemmatizer.lemma(form, upos, rules) == expected


@given(st.text(min_size=1), st.lists(st.builds(lemma_rule, words, words), max_size=3))
def test_any_word_gets_a_lemma_in_nfc(lemmatizer, form, rules):
    lemma = lemmatizer.lemma(form, "X", rules)
    assert lemma and lemma == unicodedata.normalize("NFC", lemma).strip()


def test_knows_forms_in_any_casing(lemmatizer):
    assert [lemmatizer.knows(form) for form in ("WENT", "bare", "go")] == [True, True, False]


@pytest.mark.parametrize("content", ["", "[]", '{"lexicon": {"a": 1}}', "[" * 100_000])
def test_damaged_lexicon_is_refused(tmp_path, content):
    (tmp_path / LEXICON_FILE).write_text(content)
    with pytest.raises(UserError, match=f"{LEXICON_FILE}: damaged"):
        Lemmatizer.load(tmp_path)
