"""The server's one page. Its style and script are inline, and its policy allows nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from robertnlp_allennlp.drawing.diagram import diagram_of
from robertnlp_allennlp.drawing.page import STYLE, figure, legend
from robertnlp_allennlp.drawing.svg import escape
from robertnlp_allennlp.graphs.sentence import Sentence

MAX_DRAWN = 100


def _resource(name: str) -> str:
    return (files("robertnlp_allennlp.server") / name).read_text(encoding="utf-8")


def render_page(model_name: str) -> tuple[str, str]:
    """The page, and its Content-Security-Policy."""
    script = _resource("page.js")
    page = Template(_resource("page.html")).substitute(
        model=escape(model_name), style=STYLE, legend=legend(), script=script
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return page, policy


def page_answer(sentences: Sequence[Sentence]) -> dict[str, str]:
    """What the page's script shows and offers for download."""
    summary = f"{len(sentences):,} sentence{'s' * (len(sentences) != 1)}"
    if len(sentences) > MAX_DRAWN:
        summary += f"; the first {MAX_DRAWN} are drawn"
    return {
        "summary": summary,
        "figures": "".join(figure(diagram_of(sentence)) for sentence in sentences[:MAX_DRAWN]),
        "conllu": "".join(sentence.to_conllu() for sentence in sentences),
    }
