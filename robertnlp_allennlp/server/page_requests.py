"""What the page's script asks of `/draw`, and what it gets back."""

from collections.abc import Mapping, Sequence

from robertnlp_allennlp.drawing.diagram import diagram_of
from robertnlp_allennlp.drawing.page import figures
from robertnlp_allennlp.drawing.wording import counted
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.server.catalogue import Catalogue
from robertnlp_allennlp.server.protocol import Order, require

MAX_DRAWN = 100


def page_order(parameters: Mapping[str, str], catalogue: Catalogue) -> Order:
    if language := parameters.get("language") or None:
        require("the language", language, catalogue.languages)
    return Order(parameters.get("data", ""), language=language, source="your text")


def page_answer(sentences: Sequence[Sentence]) -> dict[str, str]:
    """What the page's script shows and offers for download."""
    summary = counted(len(sentences), "sentence")
    if len(sentences) > MAX_DRAWN:
        summary += f"; the first {MAX_DRAWN} are drawn"
    return {
        "summary": summary,
        "figures": "".join(figures(map(diagram_of, sentences[:MAX_DRAWN]))),
        "conllu": "".join(sentence.to_conllu() for sentence in sentences),
    }
