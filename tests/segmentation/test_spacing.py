"""White space, terminal codes and typesetting: what is recorded, and what changes nothing."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import parse_conllu
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.spacing import normalize_spaces, rebuild_text
from robertnlp_allennlp.labels.plain import plain, plain_with_places
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.spans import TokenSpan

TEXT = "  Two  gulls\tdon't\u00a0land\nhere.\n \n\n\tA bell\a rang, and it inter\xad\nrupted us.\n"


class Everywhere:
    """Makes a sentence of each match of a pattern."""

    def __init__(self, pattern):
        self.pattern = pattern

    def segment(self, passages):
        return [
            [[TokenSpan(*match.span())] for match in re.finditer(self.pattern, passage)]
            for passage in passages
        ]


@pytest.fixture(scope="module")
def parser():
    return Parser.load("en")


def conllu(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def analysis(sentences):
    words = [word for sentence in sentences for word in sentence.words]
    columns = [(word.lemma, word.upos, word.feats, word.head, word.deprel) for word in words]
    return columns, [sentence.edges for sentence in sentences]


def test_the_command_records_spacing_as_udpipe_does(robertnlp, validate):
    output = robertnlp("parse", "--model", "en", stdin=TEXT).stdout
    validate(output)
    sentences = parse_conllu(output)
    assert {each.form: each.misc for one in sentences for each in one.tokens() if each.misc} == {
        "Two": r"SpacesBefore=\s\s|SpacesAfter=\s\s",
        "gulls": r"SpacesAfter=\t",
        "don't": r"SpacesAfter=\u00A0",
        "land": r"SpacesAfter=\n",
        "here": "SpaceAfter=No",
        "A": r"SpacesBefore=\t",
        "bell": r"SpacesAfter=\u0007\s",
        "rang": "SpaceAfter=No",
        "inter\xadrupted": r"SpacesInToken=inter\u00AD\nrupted",
        "us": "SpaceAfter=No",
        ".": r"SpacesAfter=\n",
    }
    assert rebuild_text(sentences) == TEXT
    for sentence in sentences:
        normalize_spaces(sentence)
    assert rebuild_text(sentences) == " ".join(sentence.text for sentence in sentences)


def test_line_ends_marks_and_outer_blank_lines_change_no_byte(parser):
    variants = [TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), "\ufeff" + TEXT]
    for text in (*variants, f"\n \n{TEXT}\n", f"{TEXT}\n\n \n"):
        assert conllu(parser(text)) == conllu(parser(TEXT))


GAPS = st.text(" \t\n\f\0\x85\u00a0\u2003\u2028\u2029\u200b", min_size=1, max_size=4)
WORDS = st.sampled_from(["a", "Bé", "x|y", "\\s", "co\xad", "ﬁn", "-", "=", "कि"])


@settings(max_examples=150)
@given(st.lists(st.tuples(WORDS, GAPS).map("".join), max_size=9).map("".join), st.booleans())
def test_any_spacing_is_rebuilt(parser, text, by_line):
    segmenting = Parser(parser.router, segmenter=Everywhere(r"[^ ]+(?: a)?"))
    sentences = with_metadata(segmenting.segment([text + "end\n"], presegmented=by_line))
    assert rebuild_text(parse_conllu(conllu(sentences), "words")) == text + "end\n"


def test_spacing_is_rebuilt_across_blocks(parser):
    text = ("x" * 97 + " \t\n" + "y" * 50 + "  ") * (BLOCK_SIZE // 60) + "end\n"
    sentences = Parser(parser.router, segmenter=Everywhere("[^ ]+")).segment([text])
    assert rebuild_text(sentences) == text


def test_terminal_codes_leave_nothing_behind(parser):
    link = "\x1b]8;;file:///log\x1b\\it\x1b]8;;\a"
    text = f"\x1b[1;32mTests\x1b[0m pa\x1b[4mssed\x1b(B\x1b[m.\n\x1b[0m\nSee {link}.\x1b[K"
    sentences = parser(text)
    assert conllu(sentences) == conllu(parser("Tests passed.\n\nSee it."))
    spans = [text[word.start : word.end] for each in sentences for word in each.words]
    assert spans == ["Tests", "pa\x1b[4mssed", ".", "See", "it", "."]


def test_typeset_text_is_parsed_as_plain_text_and_keeps_its_forms(parser, validate):
    text = "The oﬃce's ﬂoors were re\xadfur\xadbished aﬅer ﬁve ﬂoods. Oﬃcials fell oﬀ ladders."
    typeset = parser(text)
    validate(conllu(typeset))
    assert analysis(typeset) == analysis(
        parser(unicodedata.normalize("NFKC", text).replace("\xad", ""))
    )
    assert typeset[0].forms()[:4] == ["The", "oﬃce", "'s", "ﬂoors"]
    assert all(text[word.start : word.end] == word.form for one in typeset for word in one.words)


def test_no_token_ends_inside_a_ligature(parser):
    sentences = Parser(parser.router, segmenter=Everywhere("[^ ]")).segment(["oﬃc\xade"])
    assert [sentence.text for sentence in sentences] == ["o", "ﬃ", "c\xad", "e"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [("كَتَبَ الـــوَلَدُ", "كتب الولد"), ("ﻻ ﺑﺎﺏ", "لا باب"), ("ĳs", "ijs"), ("ـ ﷺ ½ ²", "ـ ﷺ ½ ²")],
)
def test_plain_spelling(written, expected):
    assert plain(written) == expected


@given(st.text("aﬁﬃ\xad\u200fبَـﻻﹰ", min_size=1))
def test_wordpieces_are_those_of_the_plain_spelling_and_cover_the_word(parser, word):
    split = parser.pipeline.scorer.members[0].inputs.wordpieces.split
    spelled, places = plain_with_places(word)
    assert spelled and len(places) == len(spelled) + 1 and list(places) == sorted(places)
    assert split(word).codes == split(spelled).codes and sum(split(word).lengths) == len(word)
