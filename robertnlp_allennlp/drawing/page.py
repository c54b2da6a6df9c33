"""Graphs as one HTML page that needs no other file."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from importlib.resources import files
from itertools import chain, islice
from urllib.parse import quote

from robertnlp_allennlp.drawing.captions import SEPARATOR, errors_in_words, findings
from robertnlp_allennlp.drawing.diagram import DOUBTFUL, Diagram, Matches
from robertnlp_allennlp.drawing.svg import error_anchor, escape, figure_svg
from robertnlp_allennlp.drawing.theme import COLOURS, DOUBT, FONTS, INK, MARKER
from robertnlp_allennlp.drawing.wording import Wording, counted
from robertnlp_allennlp.graphs.metadata import SentenceIds

_MEANINGS = {
    "basic": "above: also in the basic tree",
    "enhanced": "below: only in the enhanced graph",
    "wrong": "thick: wrong",
    "missing": "dashed: missing",
    "doubtful": f"bold number: a probability below {DOUBTFUL}",
    "matched": "yellow: a match",
}


def style_sheet() -> str:
    theme = {"fonts": FONTS, "ink": INK, "doubt": DOUBT, "marker": MARKER}
    variables = "; ".join(
        f"--{name}: {value}" for name, value in (*theme.items(), *COLOURS.items())
    )
    rules = (files("robertnlp_allennlp.drawing") / "page.css").read_text(encoding="utf-8")
    return f":root {{ {variables} }}\n{rules}"


def key(marks: Collection[str] = ()) -> str:
    """The switch for the width, and what the two usual kinds of arcs and any other `marks` mean."""
    shown = (mark for mark in _MEANINGS if mark in ("basic", "enhanced", *marks))
    items = " ".join(f'<span class="{mark}">{_MEANINGS[mark]}</span>' for mark in shown)
    switch = '<label><input type="checkbox" class="fit"> Fit to width</label>'
    return f'<p class="key">{switch} {items}</p>\n'


def figures(diagrams: Iterable[Diagram]) -> Iterator[str]:
    """A figure for each diagram. Its anchor is the sentence's id, or else its line in the file."""
    anchors = SentenceIds()
    for diagram in diagrams:
        origin = diagram.sentence.origin
        line = f"line-{origin.line}" if origin and origin.line else None
        yield _figure(diagram, anchors.assign(diagram.sentence.sent_id or line, None))


def _figure(diagram: Diagram, anchor: str) -> str:
    """The sentence's id, its text and its picture, which scrolls from where the text starts."""
    sentence = diagram.sentence
    heading = [_link(anchor, sentence.sent_id or anchor), *map(escape, findings(diagram))]
    return (
        f'<figure id="{escape(anchor)}" dir="{"rtl" if diagram.right_to_left else "ltr"}">'
        f'<figcaption><small><bdi dir="ltr">{SEPARATOR.join(heading)}</bdi></small>'
        f"{escape(sentence.text)}</figcaption>\n"
        f"{_phrases(diagram.matches)}{_errors(diagram, anchor)}"
        f'<div class="picture">{figure_svg(diagram, anchor)}</div></figure>\n'
    )


def _link(anchor: str, text: str) -> str:
    return f'<a href="#{quote(anchor, errors="replace")}">{escape(text)}</a>'


def _phrases(matches: Matches) -> str:
    """A line for each of the first matches, with the phrase of each name."""
    lines = [
        " ".join(
            f"<span><b>{escape(name)}:</b> <bdi>{escape(phrase)}</bdi></span>"
            for name, phrase in phrases.items()
        )
        for phrases in matches.phrases
        if phrases
    ]
    if lines and (rest := matches.number - len(matches.phrases)):
        lines.append(f"and {rest:,} more")
    return f'<ul class="phrases" dir="ltr">{_items(lines)}</ul>\n' if lines else ""


def _errors(diagram: Diagram, anchor: str) -> str:
    """The errors in words, each with a link to its place in the picture."""
    if not diagram.has_errors:
        return ""
    wording = Wording(diagram.sentence)
    lines = {
        index: f"{arc.kind}: {wording.edge(arc.edge)} ({arc.edge.label})"
        for index, arc in enumerate(diagram.arcs)
        if arc.is_error
    } | dict(enumerate(diagram.notes, len(diagram.arcs)))
    links = _items(_link(error_anchor(anchor, index), line) for index, line in lines.items())
    return f'<details><summary>List the errors</summary><ul dir="ltr">{links}</ul></details>\n'


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{line}</li>" for line in lines)


def draw_page(
    diagrams: Iterable[Diagram], *, title: str, marks: Collection[str] = (), if_none: str = ""
) -> Iterator[str]:
    """The page in parts, so that a whole treebank needn't be in memory.

    `marks` are those to explain, as in `key`. Without any diagram, the page says `if_none`.
    """
    rest = iter(diagrams)
    opening = list(islice(rest, 1))
    if any(each.shows_probabilities and each.lowest_probability is not None for each in opening):
        marks = [*marks, "doubtful"]
    yield (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style_sheet()}</style></head>\n"
        f'<body class="sheet">\n{key(marks)}'
    )
    totals: Counter[str] = Counter()

    def tallied(diagram: Diagram) -> Diagram:
        totals.update(drawn=1, wrong=diagram.wrong, missing=diagram.missing)
        totals.update(matched=diagram.matches.number)
        return diagram

    yield from figures(map(tallied, chain(opening, rest)))
    parts = [counted(totals["drawn"], "sentence")]
    if "wrong" in marks:
        parts.append(errors_in_words(totals["wrong"], totals["missing"]))
    if "matched" in marks:
        parts.append(counted(totals["matched"], "match", "matches"))
    summary = SEPARATOR.join(parts) if totals["drawn"] else if_none
    yield f'<p class="totals">{escape(summary)}</p>\n</body></html>\n'
