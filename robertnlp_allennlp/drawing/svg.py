"""Graphs as SVG.

A picture has its own background, and no style sheet, id or script, so it looks the same in any
viewer and on any page, however many others stand beside it.
"""

import html
import re
from collections.abc import Iterable, Iterator
from math import ceil, copysign
from typing import NamedTuple

from robertnlp_allennlp.drawing.diagram import ArcKind, Diagram, diagram_of
from robertnlp_allennlp.drawing.layout import (
    CORNER,
    FORM_SIZE,
    LABEL_SIZE,
    TAG_SIZE,
    Layout,
    PlacedArc,
    lay_out,
    tag_of,
)
from robertnlp_allennlp.drawing.text_width import text_width
from robertnlp_allennlp.graphs.sentence import Sentence, Word

# Kinds differ in more than their colour, for readers and printers that don't tell colours apart.
COLOURS: dict[ArcKind, str] = {
    "basic": "#444c56",
    "enhanced": "#0b5fd0",
    "wrong": "#cf222e",
    "missing": "#11772d",
}
_STROKES: dict[ArcKind, str] = {
    "basic": "",
    "enhanced": ' stroke-width="1.6"',
    "wrong": ' stroke-width="2.4"',
    "missing": ' stroke-width="1.6" stroke-dasharray="5 3"',
}
_INK, _FAINT = "#1f2328", "#656d76"
_FONTS = "'Noto Sans', 'Segoe UI', Helvetica, Arial, sans-serif"
_MARGIN = 14
_LINE = 22  # the height of one level of arcs, or of one line of text
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Picture(NamedTuple):
    width: float
    height: float
    elements: str


def draw_svg(sentences: Iterable[Sentence]) -> str:
    """One picture of the sentences' graphs, one under another."""
    return diagrams_to_svg(map(diagram_of, sentences))


def diagrams_to_svg(diagrams: Iterable[Diagram]) -> str:
    diagrams = list(diagrams)
    pictures = [_picture(diagram, captioned=len(diagrams) > 1) for diagram in diagrams]
    width = ceil(max((picture.width for picture in pictures), default=0)) + 2 * _MARGIN
    groups, height = [], _MARGIN
    for diagram, picture in zip(diagrams, pictures, strict=True):
        left = width - _MARGIN - picture.width if diagram.right_to_left else _MARGIN
        groups.append(f'<g transform="translate({left:.1f} {height})">\n{picture.elements}</g>\n')
        height += ceil(picture.height) + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" text-anchor="middle" '
        'direction="ltr">\n'
        f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>\n{"".join(groups)}</svg>\n'
    )


def escape(text: str) -> str:
    """`text` as it may stand in an element or a quoted attribute, in XML or HTML."""
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def _picture(diagram: Diagram, *, captioned: bool) -> _Picture:
    layout, sentence = lay_out(diagram), diagram.sentence
    captions = [sentence.sent_id] if captioned and sentence.sent_id else []
    top = _LINE * (len(captions) + layout.levels(above=True)) + 8
    bottom = top + 40 + _LINE * bool(sentence.multiword_tokens)
    end = bottom + _LINE * layout.levels(above=False) + 8 * bool(layout.levels(above=False))
    elements = [_node(node, layout.centres[node.id], top) for node in sentence.nodes()]
    elements += _multiword_tokens(sentence, layout, top + 40)
    elements += [_arc(placed, top if placed.arc.above else bottom) for placed in layout.arcs]
    lines = [(caption, 12, _FAINT) for caption in captions] + [
        (note, end + _LINE * number - 6, COLOURS["missing"])
        for number, note in enumerate(diagram.notes, 1)
    ]
    elements += [
        _text("note", line, 0, y, LABEL_SIZE, colour, ' text-anchor="start"')
        for line, y, colour in lines
    ]
    width = max([layout.width, *(text_width(line, LABEL_SIZE) for line, _, _ in lines)])
    return _Picture(width, end + _LINE * len(diagram.notes), "\n".join(elements) + "\n")


def _text(role: str, text: str, x: float, y: float, size: int, colour: str, more: str = "") -> str:
    return (
        f'<text class="{role}" x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{colour}"{more}>'
        f"{escape(text)}</text>"
    )


def _form(text: str, x: float, y: float, colour: str, more: str = "") -> str:
    """A form takes its direction from its own letters."""
    return _text("form", text, x, y, FORM_SIZE, colour, f' unicode-bidi="plaintext"{more}')


def _node(node: Word, x: float, top: float) -> str:
    details = " ".join(filter(None, (node.lemma, node.upos, node.xpos, node.feats)))
    if isinstance(node.id, int):
        role, form = "word", _form(node.form, x, top + 19, _INK)
    else:
        role, shown = "empty", "∅" if node.form == "_" else node.form
        form = _form(shown, x, top + 19, COLOURS["enhanced"], ' font-style="italic"')
    tag = _text("tag", tag_of(node), x, top + 35, TAG_SIZE, _FAINT)
    return f'<g class="node {role}"><title>{escape(details or node.form)}</title>{form}{tag}</g>'


def _multiword_tokens(sentence: Sentence, layout: Layout, top: float) -> Iterator[str]:
    """Each token as it is written, under a bracket that joins its words."""
    for token in sentence.multiword_tokens:
        left, right = sorted((layout.centres[token.first], layout.centres[token.last]))
        yield (
            f'<g class="token"><path d="M{left:.1f} {top - 1}v3H{right:.1f}v-3" fill="none" '
            f'stroke="{_FAINT}"/>'
            + _text("form", token.form, (left + right) / 2, top + 17, LABEL_SIZE + 1, _FAINT)
            + "</g>"
        )


def _arc(placed: PlacedArc, base: float) -> str:
    """A line with a gap for its label, and an arrowhead that touches `base`."""
    edge, kind, above = placed.arc
    outwards = -1 if above else 1
    start, end, y = placed.head_x, placed.dependent_x, base + outwards * _LINE * placed.level
    neck = base + outwards * 6
    if placed.is_single_leg:
        line = f"M{end:.1f} {y - outwards * 9}V{neck}"
    else:
        turn, shoulder = copysign(CORNER, end - start), y - outwards * CORNER
        gap = copysign(placed.label_width / 2 + 2, turn)
        line = (
            f"M{start:.1f} {base}V{shoulder}Q{start:.1f} {y} {start + turn:.1f} {y}"
            f"H{placed.label_x - gap:.1f}M{placed.label_x + gap:.1f} {y}"
            f"H{end - turn:.1f}Q{end:.1f} {y} {end:.1f} {shoulder}V{neck}"
        )
    colour = COLOURS[kind]
    tip = f"{kind}: {edge.label} from {edge.head} to {edge.dependent}"
    if edge.probability is not None:
        tip += f", probability {edge.probability:.2f}"
    return (
        f'<g class="edge {kind}"><title>{escape(tip)}</title>'
        f'<path d="{line}" fill="none" stroke="{colour}"{_STROKES[kind]}/>'
        f'<polygon points="{end:.1f},{base} {end - 3.2:.1f},{neck} {end + 3.2:.1f},{neck}" '
        f'fill="{colour}"/>'
        f"{_text('label', placed.label, placed.label_x, y + 4, LABEL_SIZE, colour)}</g>"
    )
