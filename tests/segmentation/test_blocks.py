import re
import unicodedata
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp.parsing.loading import LoadOptions
from robertnlp_allennlp.parsing.parser import Parser
from robertnlp_allennlp.parsing.routing import Router
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT, decode_boundaries
from robertnlp_allennlp.segmentation.habits import TokenHabits
from robertnlp_allennlp.segmentation.multiword import (
    FIXED_EDITS,
    apply_edits,
    expand_token,
    find_edits,
)
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.spans import MAX_TOKENS, TokenSpan


class AtFullStops:
    """Splits at spaces, ends a sentence after a full stop, and thinks it likely after a comma."""

    def __init__(self):
        self.read = []

    def segment(self, passages):
        self.read.append(sum(map(len, passages)))
        results = []
        for passage in passages:
            results.append([[]])
            for token in re.finditer("[^ ]+", passage):
                results[-1][-1].append(TokenSpan(*token.span(), (), token[0].endswith(",")))
                results[-1] += [[]] * (token[0].endswith(".") and token.end() < len(passage))
        return results


@cache
def router():
    return Router.load("en", LoadOptions())


def segment(*documents, segmenter=None, **options):
    return list(
        Parser(router(), segmenter=segmenter or AtFullStops()).segment(documents, **options)
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\x85", "\u2028", "\f"])
def test_a_blank_line_ends_a_paragraph_and_a_line_break_is_a_space(end):
    sentences = segment(
        f"\ufeff one{end}two{end} \u00a0{end}{end}three. four\u2029five", " ", "six"
    )
    assert [sentence.comments for sentence in sentences] == [
        ["# newdoc", "# newpar", "# text = one two"],
        ["# newpar", "# text = three."],
        ["# text = four"],
        ["# newpar", "# text = five"],
        ["# newdoc", "# newpar", "# text = six"],
    ]
    assert [sentence.document for sentence in sentences] == [0, 0, 0, 0, 2]


def test_presegmented_lines_are_never_split_or_joined():
    sentences = segment("one. two\nthree\n\nfour", presegmented=True)
    assert [sentence.text for sentence in sentences] == ["one. two", "three", "four"]
    assert [sentence.comment("newpar") for sentence in sentences] == ["", None, ""]


def test_one_huge_line_streams_and_no_sentence_is_cut():
    lines = [f"cafe\u0301  number {number} is open." for number in range(12_000)]
    text, segmenter = " ".join(lines), AtFullStops()
    sentences = segment(text, segmenter=segmenter)
    assert [text[s.words[0].start : s.words[-1].end] for s in sentences] == lines
    assert max(segmenter.read) < 1.1 * BLOCK_SIZE and sum(segmenter.read) < 1.1 * len(text)
    assert sum("# newpar" in sentence.comments for sentence in sentences) == 1


def test_a_huge_token_is_read_a_bounded_number_of_times():
    text, segmenter = "x" * (10 * BLOCK_SIZE), AtFullStops()
    assert "".join(sentence.text for sentence in segment(text, segmenter=segmenter)) == text
    assert sum(segmenter.read) <= 1.5 * len(text)


def test_text_without_ends_is_cut_at_the_likeliest_ones():
    sentences = segment(("on " * 149 + "and, ") * 9)
    assert all(len(each.words) <= MAX_TOKENS and each.text.endswith(",") for each in sentences)
    assert sum(len(sentence.words) for sentence in sentences) == 9 * 150


@pytest.mark.parametrize("cluster", ["👩‍👩‍👧", "🇱🇻", "x\u0301", "ளா", "a\u200f", "❤\ufe0f"])
def test_no_token_ends_inside_a_character(cluster):
    passage, habits = cluster * 2, TokenHabits(spaces_in_tokens=False, expansions={})
    logits = np.tile(np.float32([1, -1, -1, 0, 0]), (len(passage), 1))  # a cut everywhere
    (tokens,) = decode_boundaries(passage, logits, habits=habits, edits=FIXED_EDITS)
    assert [passage[token.start : token.end] for token in tokens] == [cluster, cluster]


def test_a_token_holds_a_space_only_where_its_treebank_allows():
    logits = np.full((6, FIRST_EDIT + 2), -1, np.float32)
    for allowed, count in ((True, 1), (False, 2)):
        habits = TokenHabits(spaces_in_tokens=allowed, expansions={})
        assert (
            len(decode_boundaries("10 000", logits, habits=habits, edits=FIXED_EDITS)[0]) == count
        )


WORD = st.text("abdelு்உ", min_size=1, max_size=6)


@given(WORD, st.lists(WORD, min_size=2, max_size=4))
def test_edits_give_the_words_back(token, words):
    words = [unicodedata.normalize("NFC", word) for word in words]
    assert list(apply_edits(token, find_edits(token, words))) == words


def test_an_edit_carries_over_to_an_unseen_token_but_not_to_another_letter():
    seen = find_edits("வந்துள்ளார்", ["வந்த்", "உள்ளார்"])
    edits = (*FIXED_EDITS, seen[4])
    logits = np.tile(np.float32([0, -5, 1]), (11, 1))  # that edit, wherever it fits
    assert expand_token("செய்துள்ளன", logits[:10], edits)[0] == ("செய்த்", "உள்ளன")


@given(st.text("abc'", min_size=2, max_size=8), st.integers(0, 99))
def test_plain_splits_invent_no_letters(token, seed):
    logits = np.random.default_rng(seed).normal(size=(len(token), 2)) + [2, 0]
    words, _ = expand_token(token, logits, FIXED_EDITS)
    assert len(words) > 1 and "".join(words) == token


@pytest.mark.parametrize(
    ("multiword", "split", "seen", "words"),
    [
        (3, 9, ["da", "lo"], ("ver", "lo")),
        (3, -5, ["da", "lo"], ()),  # no place to split is likely
        (3, 9, ["da", "me"], ()),  # `lo` would be a new clitic
        (9, 9, ["da", "me"], ("ver", "lo")),
    ],
)
def test_an_unseen_token_stays_whole_unless_its_words_are_likelier(multiword, split, seen, words):
    logits = np.tile(np.float32([-9, -9, multiword, 0, -20]), (5, 1))
    logits[2, -1] = split
    habits = TokenHabits(spaces_in_tokens=False, expansions={"".join(seen): seen})
    ((token,),) = decode_boundaries("verlo", logits, habits=habits, edits=FIXED_EDITS)
    assert token.words == words
