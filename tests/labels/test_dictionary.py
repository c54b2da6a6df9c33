import lzma
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence, Word
from robertnlp_allennlp.labels.automaton import Automaton
from robertnlp_allennlp.labels.compounds import Compounds
from robertnlp_allennlp.labels.dictionary import FORMS_FILE, Dictionary
from robertnlp_allennlp.labels.lemma_rules import lemma_rule
from robertnlp_allennlp.labels.lemmas import Lemmatizer
from robertnlp_allennlp.labels.packing import pack, packed_list
from robertnlp_allennlp.labels.word_lists import WordList
from robertnlp_allennlp.training.corpus import Corpus
from robertnlp_allennlp.training.provenance import dictionary_sources

SAME = lemma_rule("a", "a")
PARADIGM = [("", ""), ("", "s"), ("ge", "d")]
STRINGS = st.text("abé", max_size=5)


@given(st.dictionaries(STRINGS, st.lists(STRINGS, min_size=1, max_size=3)), STRINGS)
def test_an_automaton_has_its_strings_and_no_others(words, start):
    table = {
        f"{word}\t".encode(): tuple(f"{each}\n".encode() for each in endings)
        for word, endings in words.items()
    }
    automaton, start = Automaton.from_bytes(Automaton.build(table).to_bytes()), start.encode()
    strings = {word + each for word, endings in table.items() for each in endings}
    expected = sorted(each[len(start) :] for each in strings if each.startswith(start))
    assert list(automaton.endings(automaton.state_after(start))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mice strode on, and a thief slew the geese.", "mouse stride thief slay goose"),
        ("She wound the rope and bore the cacti home.", "wind bear cactus"),
        ("The walruses were dozing on the atlases.", "walrus doze atlas"),
        ("They re-wove it, and stapled the hypotheses.", "weave staple hypothesis"),
        ("He was vlogging about microlenses.", "vlog microlens"),
    ],
)
def test_the_built_in_model_finds_the_lemmas_of_unseen_words(parser, text, expected):
    lemmas = {word.lemma.removeprefix("re-") for word in parser(text)[0].words}
    assert set(expected.split()) <= lemmas


@pytest.fixture(scope="module")
def parser():
    return Parser.load("en")


@pytest.fixture(scope="module")
def indonesian(tmp_path_factory):
    """Verbs lose their prefix as in the word list, and nouns, against it, keep theirs."""
    rows = [("membaca", "baca"), ("menulis", "tulis"), ("membeli", "beli"), ("melihat", "lihat")]
    words = [Word(1, form, lemma, "VERB") for form, lemma in rows]
    words += [Word(1, form, form, "NOUN") for form, _ in rows]
    lemmatizer = Lemmatizer.fit(sentences := [Sentence(words)])
    lemmatizer.add_dictionary("id", sentences)
    lemmatizer.save(folder := tmp_path_factory.mktemp("style"))
    return folder


def test_the_list_is_followed_only_where_the_treebank_agrees_with_it(indonesian):
    lemma = Lemmatizer.load(indonesian).lemma
    assert lemma("Memukul", "VERB", [SAME]) == "pukul"
    assert lemma("memukul", "NOUN", [SAME]) == "memukul"
    assert lemma("memukul", "VERB", [SAME, lemma_rule("memukul", "pu#kul")]) == "pu#kul"
    assert lemma("zzzqq", "VERB", [SAME]) == "zzzqq"


def test_training_gives_a_style_its_languages_dictionary(fixtures):
    sentences = list(read_conllu(fixtures / "dev.conllu"))
    assert not dictionary_sources(Corpus.learn({"own": sentences}, {}, [None]).styles)
    (source,) = dictionary_sources(Corpus.learn({"own": sentences}, {}, ["id"]).styles)
    assert "simplemma" in source.name and source.licence


def made_up_words(count, sizes):
    chance = random.Random(0)
    words = ("".join(chance.choices("aeiouklmnprt", k=chance.choice(sizes))) for _ in range(count))
    return [*dict.fromkeys(words)]


def test_a_list_that_is_too_large_keeps_its_short_lemmas_with_all_their_forms():
    lemmas = made_up_words(2000, [5, 12])
    entries = [(start + each + end, "", each) for each in lemmas for start, end in PARADIGM]
    packed = pack(entries, most_bytes=8000)
    assert len(packed) <= 8000 < len(pack(entries))
    choose = Dictionary(packed, {}, followed=["VERB"]).choose
    for lemma in lemmas:
        found = {choose(start + lemma + end, "VERB", None, []) for start, end in PARADIGM}
        assert found == {lemma} or len(lemma) == 12 and lemma not in found


def test_a_list_is_packed_once_and_again_if_the_cache_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBERTNLP_CACHE", str(tmp_path))

    def packed(form):
        return packed_list("xx", WordList({"release": "1"}, iter([(form, "", "a")])))

    first = packed("as")
    assert packed("an") == first
    (path,) = tmp_path.glob("dictionaries/*.xz")
    path.write_bytes(first[:-40])
    assert packed("an") == path.read_bytes() != first


def test_compounds_are_marked_as_the_treebank_marks_them():
    parts = made_up_words(200, [4, 5, 6])
    known, (first, last) = parts[:-2], parts[-2:]
    words = [(each, "NOUN", each) for each in known]
    for one, other in zip(known, known[1:], strict=False):
        words += [
            (one + other, "NOUN", f"{one}_{other}"),
            (f"{other}s{one}", "NOUN", f"{other}_{one}"),
        ]

    def listing(string):
        return "lemma" if string in parts else ""

    mark = Compounds.fit(words, listing).mark
    marked = [mark(each, "NOUN", listing) for each in (first + last, f"{first}s{last}", first)]
    assert marked == [f"{first}_{last}", f"{first}_{last}", first]
    assert Compounds.fit(words[: len(known) + 4], listing).weights == {}


def test_a_lemma_gets_the_vowel_marks_that_the_treebank_gives_it():
    lemma = Lemmatizer.fit([Sentence([Word(1, "كتاب", "كِتَاب", "NOUN")])]).lemma
    without_article = lemma_rule("الباب", "بَاب")
    assert lemma("الْكِتَابُ", "NOUN", [without_article]) == "كِتَاب"
    assert lemma("القلم", "NOUN", [without_article]) == "قلم"


@pytest.mark.parametrize("language", ["ta", "ms"])
def test_without_a_list_or_its_package_there_is_no_dictionary(language, monkeypatch, caplog):
    if language == "ms":
        monkeypatch.setitem(sys.modules, "simplemma.strategies.dictionaries", None)
    lemmatizer = Lemmatizer({})
    lemmatizer.add_dictionary(language, [Sentence([Word(1, "a", "a", "X")])])
    assert lemmatizer.dictionary is None and ("simplemma" in caplog.text) == (language == "ms")


@pytest.mark.parametrize(
    "packed", [b"", b"text", lzma.compress(b"abc"), lzma.compress(b"a\1\0\0\0"), lzma.compress(b"")]
)
def test_a_damaged_dictionary_is_refused(indonesian, tmp_path, packed):
    Lemmatizer.load(indonesian).save(tmp_path)
    (tmp_path / FORMS_FILE).write_bytes(packed)
    with pytest.raises(UserError, match=f"{FORMS_FILE}: damaged"):
        Lemmatizer.load(tmp_path).lemma("memukul", "VERB", [SAME])
