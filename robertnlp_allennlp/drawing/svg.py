"""Graphs as SVG.

A picture has its own background, and no style sheet or script, so it looks the same in any
viewer and on any page, however many others stand beside it.
"""

import html
import re
from collections.abc import Iterable, Iterator
from math import ceil, copysign
from typing import NamedTuple

from robertnlp_allennlp.drawing.captions import SEPARATOR, findings
from robertnlp_allennlp.drawing.diagram import DOUBTFUL, ArcKind, Diagram, diagram_of
from robertnlp_allennlp.drawing.layout import (
    CORNER,
    FORM_SIZE,
    LABEL_SIZE,
    TAG_SIZE,
    Layout,
    PlacedArc,
    lay_out,
    node_width,
    tag_of,
)
from robertnlp_allennlp.drawing.text_width import text_width
from robertnlp_allennlp.drawing.theme import COLOURS, DOUBT, FAINT, FONTS, INK, MARKER
from robertnlp_allennlp.drawing.wording import Wording
from robertnlp_allennlp.graphs.sentence import Sentence, Word

# Kinds differ in more than their colour, for readers and printers that don't tell colours apart.
_STROKES: dict[ArcKind, str] = {
    "basic": "",
    "enhanced": ' stroke-width="1.6"',
    "wrong": ' stroke-width="2.4"',
    "missing": ' stroke-width="1.6" stroke-dasharray="5 3"',
}
_MARGIN = 14
_LINE = 22  # the height of one level of arcs, or of one line of text
_NODE_HEIGHT, _NAME_HEIGHT = 40, 16
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Picture(NamedTuple):
    width: float
    height: float
    elements: str
    right_to_left: bool = False


def draw_svg(sentences: Iterable[Sentence]) -> str:
    """One picture of the sentences' graphs, one under another."""
    return diagrams_to_svg(map(diagram_of, sentences))


def diagrams_to_svg(diagrams: Iterable[Diagram], *, if_none: str = "") -> str:
    """One picture with captions, or with the words `if_none` in place of no diagram."""
    diagrams = list(diagrams)
    pictures = [_picture(each, _caption(each, alone=len(diagrams) == 1)) for each in diagrams]
    if if_none and not pictures:
        pictures = [_Picture(text_width(if_none, LABEL_SIZE), _LINE, _line(if_none, 14, INK))]
    return _document(pictures)


def figure_svg(diagram: Diagram, anchor: str) -> str:
    """A picture for a page, which has the caption. A link can lead to each error."""
    return _document([_picture(diagram, "", anchor)])


def error_anchor(anchor: str, index: int) -> str:
    """The id of the arc or the note at `index`, counting first the arcs and then the notes."""
    return f"{anchor}/{index + 1}"


def escape(text: str) -> str:
    """`text` as it may stand in an element or a quoted attribute, in XML or HTML."""
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def _document(pictures: list[_Picture]) -> str:
    width = ceil(max((picture.width for picture in pictures), default=0)) + 2 * _MARGIN
    groups, height = [], _MARGIN
    for picture in pictures:
        left = width - _MARGIN - picture.width if picture.right_to_left else _MARGIN
        groups.append(f'<g transform="translate({left:.1f} {height})">\n{picture.elements}</g>\n')
        height += ceil(picture.height) + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle" '
        'direction="ltr">\n'
        f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>\n{"".join(groups)}</svg>\n'
    )


def _caption(diagram: Diagram, *, alone: bool) -> str:
    found = findings(diagram)
    if alone and not found:
        return ""
    return SEPARATOR.join(filter(None, (diagram.sentence.sent_id, *found)))


def _picture(diagram: Diagram, caption: str, anchor: str = "") -> _Picture:
    layout, sentence, names = lay_out(diagram), diagram.sentence, diagram.matches.names
    wording = Wording(sentence)

    def link_target(index: int) -> str:
        return f' id="{escape(error_anchor(anchor, index))}"' if anchor else ""

    top = _LINE * (bool(caption) + layout.levels(above=True)) + 8
    under_nodes = top + _NODE_HEIGHT + _NAME_HEIGHT * any(names.values())
    bottom = under_nodes + _LINE * bool(sentence.multiword_tokens)
    end = bottom + _LINE * layout.levels(above=False) + 8 * bool(layout.levels(above=False))
    bases = {True: top, False: bottom}
    elements = [_glow(each, bases[each.arc.above]) for each in layout.arcs if each.arc.matched]
    elements += [
        _node(node, layout.centres[node.id], top, wording, names.get(node.id))
        for node in diagram.nodes
    ]
    elements += _multiword_tokens(sentence, layout, under_nodes)
    elements += [
        _arc(each, bases[each.arc.above], wording, link_target(index) * each.arc.is_error)
        for index, each in enumerate(layout.arcs)
    ]
    elements += [_line(caption, 12, FAINT)] * bool(caption)
    elements += [
        _line(note, end + _LINE * row + 16, COLOURS["missing"], link_target(len(layout.arcs) + row))
        for row, note in enumerate(diagram.notes)
    ]
    width = max(layout.width, *(text_width(line, LABEL_SIZE) for line in (caption, *diagram.notes)))
    height = end + _LINE * len(diagram.notes)
    return _Picture(width, height, "\n".join(elements) + "\n", diagram.right_to_left)


def _text(role: str, text: str, x: float, y: float, size: int, colour: str, more: str = "") -> str:
    return f"{_text_tag(role, x, y, size, colour, more)}{escape(text)}</text>"


def _text_tag(role: str, x: float, y: float, size: int, colour: str, more: str) -> str:
    return f'<text class="{role}" x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{colour}"{more}>'


def _line(text: str, y: float, colour: str, more: str = "") -> str:
    """A caption or a note."""
    return _text("note", text, 0, y, LABEL_SIZE, colour, f' text-anchor="start"{more}')


def _form(text: str, x: float, y: float, colour: str, more: str = "") -> str:
    """A form takes its direction from its own letters."""
    return _text("form", text, x, y, FORM_SIZE, colour, f' unicode-bidi="plaintext"{more}')


def _marker(x: float, top: float, width: float, height: float) -> str:
    return (
        f'<rect x="{x - width / 2 - 3:.1f}" y="{top}" width="{width + 6:.1f}" height="{height}" '
        f'rx="4" fill="{MARKER}"/>'
    )


def _title(*lines: str) -> str:
    """What a viewer shows on hovering."""
    text = "\n".join(filter(None, lines))
    return f"<title>{escape(text)}</title>"


def _node(node: Word, x: float, top: float, wording: Wording, name: str | None) -> str:
    """A form and its tag. A matched node has a `name`, which may be empty."""
    details = " ".join(filter(None, (node.lemma, node.upos, node.xpos, node.feats)))
    if isinstance(node.id, int):
        role, parts = "word", _form(node.form, x, top + 19, INK)
    else:
        role, shown = "empty", "∅" if node.form == "_" else node.form
        parts = _form(shown, x, top + 19, COLOURS["enhanced"], ' font-style="italic"')
    parts += _text("tag", tag_of(node), x, top + 35, TAG_SIZE, FAINT if name is None else INK)
    if name:
        parts += _text("name", name, x, top + 50, LABEL_SIZE, INK, ' font-weight="bold"')
    if name is not None:
        height = _NODE_HEIGHT + _NAME_HEIGHT * bool(name) - 2
        role, parts = f"{role} matched", _marker(x, top + 1, node_width(node, name), height) + parts
    title = _title(wording.node(node), details)
    return f'<g class="node {role}" data-node="{node.id}">{title}{parts}</g>'


def _multiword_tokens(sentence: Sentence, layout: Layout, top: float) -> Iterator[str]:
    """Each token as it is written, under a bracket that joins its words."""
    for token in sentence.multiword_tokens:
        left, right = sorted((layout.centres[token.first], layout.centres[token.last]))
        yield (
            f'<g class="token"><path d="M{left:.1f} {top - 1}v3H{right:.1f}v-3" fill="none" '
            f'stroke="{FAINT}"/>'
            + _text("form", token.form, (left + right) / 2, top + 17, LABEL_SIZE + 1, FAINT)
            + "</g>"
        )


def _level(placed: PlacedArc, base: float, nearer: float = 0) -> float:
    """The height of an arc's run, or of what lies so many pixels `nearer` to the words."""
    return base + (-1 if placed.arc.above else 1) * (_LINE * placed.level - nearer)


def _neck(placed: PlacedArc, base: float) -> float:
    """The height at which the line ends, and its arrowhead starts."""
    return base + (-6 if placed.arc.above else 6)


def _path(placed: PlacedArc, base: float) -> str:
    """An arc's line, with a gap for its label."""
    start, end, neck = placed.head_x, placed.dependent_x, _neck(placed, base)
    if placed.is_single_leg:
        return f"M{end:.1f} {_level(placed, base, 9)}V{neck}"
    y, shoulder = _level(placed, base), _level(placed, base, CORNER)
    turn = copysign(CORNER, end - start)
    gap = copysign(placed.label_width / 2 + 2, turn)
    return (
        f"M{start:.1f} {base}V{shoulder}Q{start:.1f} {y} {start + turn:.1f} {y}"
        f"H{placed.label_x - gap:.1f}M{placed.label_x + gap:.1f} {y}"
        f"H{end - turn:.1f}Q{end:.1f} {y} {end:.1f} {shoulder}V{neck}"
    )


def _glow(placed: PlacedArc, base: float) -> str:
    """The mark behind a matched arc. It is drawn first, so that it hides no other line."""
    return (
        f'<path d="{_path(placed, base)}" fill="none" stroke="{MARKER}" stroke-width="7"/>'
        + _marker(placed.label_x, _level(placed, base) - 8, placed.label_width, 16)
    )


def _arc(placed: PlacedArc, base: float, wording: Wording, label_id: str) -> str:
    """A line, its label, and an arrowhead that touches `base`."""
    edge, kind, _, matched = placed.arc
    colour, end, neck = COLOURS[kind], placed.dependent_x, _neck(placed, base)
    details = f"{kind}: {edge.label} from {edge.head} to {edge.dependent}"
    if edge.probability is not None:
        details += f", probability {edge.probability:.2f}"
    y = _level(placed, base) + 4
    return (
        f'<g class="edge {kind}{" matched" * matched}" data-head="{edge.head}" '
        f'data-dependent="{edge.dependent}">{_title(wording.edge(edge), details)}'
        f'<path d="{_path(placed, base)}" fill="none" stroke="{colour}"{_STROKES[kind]}/>'
        f'<polygon points="{end:.1f},{base} {end - 3.2:.1f},{neck} {end + 3.2:.1f},{neck}" '
        f'fill="{colour}"/>{_text_tag("label", placed.label_x, y, LABEL_SIZE, colour, label_id)}'
        f"{escape(placed.label)}{_probability(placed)}</text></g>"
    )


def _probability(placed: PlacedArc) -> str:
    if not placed.probability:
        return ""
    look = f'class="probability" fill="{FAINT}"'
    if float(placed.probability) < DOUBTFUL:
        look = f'class="probability doubtful" fill="{DOUBT}" font-weight="bold"'
    # After an Arabic marker, a number would move to its left without the left-to-right mark.
    return f"&#x200e; <tspan {look}>{placed.probability}</tspan>"
