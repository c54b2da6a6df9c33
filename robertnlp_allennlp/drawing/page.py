"""Graphs as one HTML page that needs no other file."""

from collections.abc import Iterable, Iterator

from robertnlp_allennlp.drawing.diagram import ArcKind, Diagram
from robertnlp_allennlp.drawing.svg import COLOURS, diagrams_to_svg, escape

STYLE = """
:root { color-scheme: light dark; font: 16px/1.4 system-ui, sans-serif }
body { margin: 1.5rem }
figure { margin: 1.5rem 0; content-visibility: auto; contain-intrinsic-height: auto 250px }
figcaption { margin-bottom: .4rem; overflow-wrap: anywhere }
figcaption small { display: block; opacity: .7 }
.picture { overflow-x: auto }
.edge:hover path { stroke-width: 3.5 }
.legend span { display: inline-block; padding: .1rem .6rem; border-radius: 6px; background: #fff }
""" + "".join(f".legend .{kind} {{ color: {colour} }}\n" for kind, colour in COLOURS.items())

_MEANINGS: dict[ArcKind, str] = {
    "basic": "above: also in the basic tree",
    "enhanced": "below: only in the enhanced graph",
    "wrong": "thick: wrong",
    "missing": "dashed: missing",
}


def legend(*, compared: bool = False) -> str:
    kinds = list(_MEANINGS)[: None if compared else 2]
    items = " ".join(f'<span class="{kind}">{_MEANINGS[kind]}</span>' for kind in kinds)
    return f'<p class="legend">{items}</p>\n'


def figure(diagram: Diagram) -> str:
    """The sentence's id, its text and its picture, which scrolls from where the text starts."""
    sentence = diagram.sentence
    return (
        f'<figure dir="{"rtl" if diagram.right_to_left else "ltr"}"><figcaption>'
        f"<small>{escape(sentence.sent_id or '')}</small>{escape(sentence.text)}</figcaption>\n"
        f'<div class="picture">{diagrams_to_svg([diagram])}</div></figure>\n'
    )


def draw_page(diagrams: Iterable[Diagram], *, title: str, compared: bool = False) -> Iterator[str]:
    """The page in parts, so that a whole treebank needn't be in memory."""
    yield (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style></head>\n"
        f"<body>\n{legend(compared=compared)}"
    )
    yield from map(figure, diagrams)
    yield "</body></html>\n"
