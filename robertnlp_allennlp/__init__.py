"""Parse text into Enhanced Universal Dependencies graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robertnlp_allennlp.errors import LanguageError, UnparsedWarning, UserError
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, MultiwordToken, Sentence, Word
from robertnlp_allennlp.requirements import explaining_missing_packages
from robertnlp_allennlp.telemetry import turn_off_telemetry

if TYPE_CHECKING:
    from robertnlp_allennlp.corpus.enhancement import enhance
    from robertnlp_allennlp.corpus.parsed import read_parsed
    from robertnlp_allennlp.corpus.readers import read_documents
    from robertnlp_allennlp.integrations.frames import edges_frame, matches_frame, words_frame
    from robertnlp_allennlp.parsing.parser import Parser
    from robertnlp_allennlp.plugin.predictor import EnhancedUDPredictor
    from robertnlp_allennlp.search import Match, Pattern, Phrase

__version__ = "0.2.0"
__all__ = [
    "Document",
    "Edge",
    "EmptyNodeId",
    "EnhancedUDPredictor",
    "LanguageError",
    "Match",
    "MultiwordToken",
    "Parser",
    "Pattern",
    "Phrase",
    "Sentence",
    "UnparsedWarning",
    "UserError",
    "Word",
    "edges_frame",
    "enhance",
    "matches_frame",
    "read_documents",
    "read_parsed",
    "words_frame",
]

turn_off_telemetry()  # here, since every interface imports this module before any library

# Imported on first use: AllenNLP takes seconds to import, and most commands need none of it.
_LAZY = {
    "EnhancedUDPredictor": "plugin.predictor",
    "Parser": "parsing.parser",
    "enhance": "corpus.enhancement",
    "read_documents": "corpus.readers",
    "read_parsed": "corpus.parsed",
    **dict.fromkeys(("Match", "Pattern", "Phrase"), "search"),
    **dict.fromkeys(("edges_frame", "matches_frame", "words_frame"), "integrations.frames"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with explaining_missing_packages():
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
