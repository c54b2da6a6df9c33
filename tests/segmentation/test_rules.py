"""The rules that overrule the network, through the built-in model and against hostile scores."""

import time
from timeit import timeit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, Sentence
from robertnlp_allennlp.segmentation.boundaries import decode_boundaries
from robertnlp_allennlp.segmentation.habits import TokenHabits
from robertnlp_allennlp.segmentation.multiword import FIXED_EDITS

EVERY_RULE = TokenHabits(spaces_in_tokens=False, expansions={}, waived_rules=[])


@pytest.fixture(scope="module")
def parser():
    return Parser.load("en")


def decoded(passage, token_end, habits=EVERY_RULE):
    """The tokens, from a network that ends one everywhere or nowhere."""
    logits = np.tile(np.float32([token_end, -1, -1, 0, 0]), (len(passage), 1))
    sentences = decode_boundaries(passage, logits, habits=habits, edits=FIXED_EDITS)
    return [passage[token.start : token.end] for tokens in sentences for token in tokens]


@pytest.mark.parametrize(
    "marked",
    [
        "Rent is ₹|14,500.75|, or ₩|9000|.",
        "Il coûte 12,50|€ ici",
        "So good|😍|🥐|thanks|👍🏽 from|🇱🇻",
        "Go|🇱🇻|🇪🇪|🏴\U000e0067\U000e0062\U000e007f|❤️‍🔥|team",
        "We need|👩‍👩‍👧|1️⃣|now",
        "Rated|★★★☆|by us, Oslo|→|Bergen",
        "With t|=|-3.4|, k|≥|5|, q|<|.05|, 3|×|4|=|12 and a|<|b",
        "So R²|=|0.7 and χ²|>|9",
        "Age|>=|65|; 4.2|±|0.3",
        "“|Yes|”|—|he paused|—|“|no|”",
        'I was|--|" she began',
        "«|Нет|—|» ¿|Qué",
    ],
)
def test_tokens_are_cut_where_the_network_cuts_nothing(marked):
    assert decoded(marked.replace("|", ""), -9) == marked.replace("|", " ").split()


@pytest.mark.parametrize(
    "address",
    [
        "https://wiki.example.net/Kite_(bird)?a=1&b=x-y#top",
        "ftp://files.example.com:2121/old-maps/",
        "www.tea-room.example",
        "tea-room.example.de",
        "tea-room.store",
        "my-shop.it/sale-2020",
        "docs.example.org/3/re.html#re.sub",
        "j.o'neil+news@mail-box.example.ac.uk",
        "почта@пример.рф",
    ],
)
@pytest.mark.parametrize("around", ["({})", "<{}>,", "“{}.”", "{}?"])
def test_an_address_is_one_token_whatever_the_network_says(address, around):
    assert all(address in decoded(around.format(address), score) for score in (-9, 9))


@pytest.mark.parametrize(
    "text", ["home.it", "done.So", "C++", "<b>", "Ctrl+C", "<3", "1e+5", "US$"]
)
def test_what_only_looks_like_a_rule_is_left_to_the_network(text):
    assert decoded(text, -9) == [text] and decoded(text, 9) == list(text)


@pytest.mark.parametrize(
    "marked",
    [
        "The dam failed in 1890.[1][2]|A wall replaced it.[note 3]|It leaks.[who?]",
        "The king said “no.”[7]|Nobody argued.¹²|Prices then doubled.14|The rest is known.",
        "Okafor et al.[6] measured it.",
        "“Stop!” Mrs. Abara shouted.|“Who goes there?” Lena’s brother asked softly.",
        "“Mine!”|Tom ran in.|“Really?” she said.|“Go!”|The door shut.",
        "Compare Fig. 3 with Tab. 1, Sec. 12 and Vol. II of the report.",
        "The ice broke.(3)|It sank.[4]|60 sheep drowned.",
        "Read Okafor v. Brandt, and Suppl. Tab. S2 too.",
        "We love art.|20 people came.",
        "Try www.tea-room.de.|Or call us.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(parser, marked):
    found = [sentence.text for sentence in parser.segment([marked.replace("|", " ")])]
    assert found == marked.split("|")


def treebank(marked, times=5):
    """Sentences whose tokens are separated by spaces and by bars."""
    sentence = Sentence.from_forms(marked.replace("|", " ").split())
    for word, gap in zip(sentence.words, [c for c in marked if c in "| "], strict=False):
        word.misc = NO_SPACE_AFTER if gap == "|" else None
    return [sentence] * times


@pytest.mark.parametrize(
    ("theirs", "ours", "text"),
    [
        ("We won 3–0 today", "We won 3|–|0 today", "4–2"),
        ("So nice 😍😍", "So nice 😍|😍", "🌷🌷"),
        ("Then a=b holds", "Then a|=|b holds", "x=y"),
    ],
)
def test_a_treebank_waives_a_rule_that_it_contradicts(theirs, ours, text):
    assert decoded(text, -9, TokenHabits.learn(treebank(theirs))) == [text]
    for sentences in (treebank(ours), treebank(ours) + treebank(theirs, 1)):
        assert decoded(text, -9, TokenHabits.learn(sentences)) == list(text)


def test_one_unsplit_range_is_a_habit_though_two_other_exceptions_are_slips():
    sentences = treebank("We won 3–0 today", 1) + treebank("Then a=b holds", 2)
    assert decoded("4–2 x=y", -9, TokenHabits.learn(sentences)) == ["4–2", "x", "=", "y"]


def test_an_abbreviation_keeps_its_full_stop_only_where_the_treebanks_do():
    keeping, splitting = (TokenHabits.learn(treebank(f"Ask Dr{x}. Ek now|.")) for x in ("", "|"))
    assert decoded("Kap. 4", 9, keeping) == ["Kap.", "4"]
    assert decoded("Kap. 4", 9, splitting)[-2:] == [".", "4"]


def test_the_english_treebank_waives_no_rule(ud_root):
    train = list(read_conllu(ud_root / "UD_English-EWT" / "en_ewt-ud-train.conllu", "words"))
    assert TokenHabits.learn(train).waived_rules == []


@pytest.mark.parametrize(
    "unit", ["🇱", "😍\u200d", "a.", "a-", "a@", "1,", ".[1]", "http://a(", "!” Ab ", "<3", "—"]
)
def test_time_grows_no_faster_than_the_text(unit):
    def seconds(size):
        """`timeit` keeps out the collector, whose pause depends on what other tests have loaded."""
        text = unit * (size // len(unit)) + "b"
        return timeit(lambda: decoded(text, -9), timer=time.process_time, number=1)

    assert seconds(16_000) < 0.1 + 48 * seconds(1000)


PIECES = [*"£5.,[]!?”“—-<=>@/😍★¹ aB", "www.", "a.org", "http://", "Fig. ", "Ann said", "\ufe0f"]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.booleans(), st.integers(0, 99))
def test_tokens_cover_any_passage_once(pieces, spaces, seed):
    passage = " ".join("".join(pieces).split()) or "a"
    logits = np.random.default_rng(seed).normal(size=(len(passage), 5)).astype(np.float32)
    given_logits = logits.copy()
    habits = TokenHabits(spaces_in_tokens=spaces, expansions={}, waived_rules=[])
    sentences = decode_boundaries(passage, logits, habits=habits, edits=FIXED_EDITS)
    forms = [passage[token.start : token.end] for tokens in sentences for token in tokens]
    assert all(sentences) and all(form and form == form.strip() for form in forms)
    assert "".join(forms).replace(" ", "") == passage.replace(" ", "")
    assert (logits == given_logits).all()
