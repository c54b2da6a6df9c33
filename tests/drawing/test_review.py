"""`robertnlp draw` with probabilities and patterns."""

import re
from xml.etree import ElementTree

import pytest

from robertnlp_allennlp import Edge, Sentence
from robertnlp_allennlp.graphs.json_format import json_line


def texts(svg, outer, inner=None):
    """The text of each element that has the classes `outer`, or of its part of class `inner`."""
    found = [
        element
        for element in ElementTree.fromstring(svg).iter()
        if set(outer.split()) <= set(element.get("class", "").split())
    ]
    parts = [part for each in found for part in each if part.get("class") == inner]
    return ["".join(each.itertext()).replace("\u200e", "") for each in (parts if inner else found)]


@pytest.fixture(scope="module")
def lines():
    """JSON lines of four sentences, the second of which has no probabilities."""
    sentences = []
    for name, root, subject in [("a", 1, 0.9), ("b", None, None), ("c", 0.6, 0.7), ("d", 1, 0.0)]:
        sentence = Sentence.from_forms(["We", "left"])
        sentence.edges = [Edge(2, 1, "nsubj", subject), Edge(0, 2, "root", root)]
        sentence.comments = [f"# sent_id = {name}"]
        sentences.append(sentence)
    return "".join(json_line(sentence.to_json()) for sentence in sentences)


def test_probabilities_follow_the_labels_and_low_ones_stand_out(robertnlp, lines):
    svg = robertnlp("draw", "--first", 3, stdin=lines).stdout
    assert texts(svg, "label") == [
        "nsubj 0.90",
        "root 1.00",
        "nsubj",
        "root",
        "nsubj 0.70",
        "root 0.60",
    ]
    assert texts(svg, "doubtful") == ["0.70", "0.60"]
    hidden = robertnlp("draw", "--no-probabilities", stdin=lines).stdout
    assert texts(hidden, "label") == ["nsubj", "root"] * 4


def test_the_most_doubtful_sentences_come_first(robertnlp, lines):
    expected = [f"{name} · lowest probability 0.{n}0" for name, n in ("d0", "c6", "a9")] + ["b"]
    assert texts(robertnlp("draw", "--doubtful-first", stdin=lines).stdout, "note") == expected
    first = robertnlp("draw", "--doubtful-first", "--first", 2, stdin=lines).stdout
    assert texts(first, "note") == expected[:2]


def test_both_outputs_of_the_parser_are_drawn_alike(robertnlp):
    def drawn(*options):
        parsed = robertnlp("parse", *options, stdin="Ida won't wash and sell the pears.").stdout
        return texts(robertnlp("draw", stdin=parsed).stdout, "label")

    labels = drawn("--output-format", "jsonl")
    assert labels == drawn("--probabilities") and re.fullmatch(r"nsubj [01]\.\d\d", labels[0])


def test_matches_are_highlighted_and_named(robertnlp, fixtures):
    options = ("draw", fixtures / "dev.conllu", "--pattern", "{#}=verb >nsubj {} >obj {}=what")
    assert len(texts(robertnlp(*options).stdout, "note")) == 6
    svg = robertnlp(*options, "--only-matches").stdout
    assert texts(svg, "note") == ["dev-3 · 1 match"]
    assert [tag.split()[0] for tag in texts(svg, "node matched", "tag")] == ["5", "5.1", "6"]
    assert texts(svg, "name") == ["verb", "what"]
    assert texts(svg, "edge matched", "label") == ["nsubj", "obj"]
    compared = robertnlp(*options, "--gold", fixtures / "dev.conllu").stdout
    assert sorted(texts(compared, "edge matched", "label")) == ["conj:and>nsubj", "conj:and>obj"]


def test_a_pattern_without_matches_is_said_to_have_none(robertnlp, lines):
    svg = robertnlp("draw", "--pattern", "{} >obj {}", "--only-matches", stdin=lines).stdout
    assert texts(svg, "note") == ["No sentence has a match."]
