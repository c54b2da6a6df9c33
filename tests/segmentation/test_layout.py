import random
import textwrap

import pytest

from robertnlp_allennlp import Parser

PROSE = (
    "Last spring the harbour board asked Professor Ines Valk and the Northern Survey to measure"
    " the channel - the only one that ferries use - and I went along with them in April 2019."
    " The depth at Gull Point had fallen to 12. That was 3 metres less than The Pilot had"
    " printed, so Dr. Valk wrote to the Minister of Transport on Monday."
)


@pytest.fixture(scope="module")
def parser():
    return Parser.load("en")


def texts(parser, text):
    return [sentence.text for sentence in parser.segment([text])]


@pytest.mark.parametrize(
    "marked",
    [
        "Findings|We counted forty nests.",
        "Introduction|Okafor was born in Leeds.",
        "Council approves new budget for schools|The vote was close.",
        "What to look for|The best kettles are quiet.",
        "3.2 Related Work|Biologists have long known it.",
        "It was cold.|Later years|He moved to Rome.|Death and legacy|Rossi died in 1920.",
        "Shopping:|- milk|- two eggs|- bread and butter|Then we went home.",
        "1. Heat the oven|2. Mix the flour and the\n   sugar in a bowl|3. Bake for an hour",
        "Ingredients|3 pears|2 spoons of honey|1 lemon",
        "a) by train|b) by boat",
        "◦ ships are late|◦ crews are tired",
        "Summary|=======|Tides rose.",
        "She gave the book to her friend\nMaria on Monday.",
        "Engineers visited\nLisbon in the spring of that year to see it.",
        "We read it in\nThe Pilot today.",
        "He said that\nI was wrong.",
        "The tide fell quickly - or so\n- we thought - at noon.",
    ],
)
def test_a_line_break_ends_only_a_heading_or_an_item(parser, marked):
    expected = [" ".join(part.split()) for part in marked.split("|")]
    for end in ("\n", "\r\n"):
        assert texts(parser, marked.replace("|", "\n").replace("\n", end)) == expected


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_wrapped_text_gives_the_sentences_of_one_long_line(parser, width):
    chance, lines, rest = random.Random(width), [], PROSE
    while rest:  # as uneven as the lines of a PDF
        lines.append(textwrap.wrap(rest, int(width * chance.uniform(0.75, 1)))[0])
        rest = rest[len(lines[-1]) :].lstrip()
    expected = texts(parser, PROSE)
    assert texts(parser, "\n".join(lines)) == texts(parser, textwrap.fill(PROSE, width)) == expected
    assert texts(parser, "\n".join(["Soundings", *lines])) == ["Soundings", *expected]
