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
    from robertnlp_allennlp.corpus.readers import read_documents
    from robertnlp_allennlp.parsing.parser import Parser
    from robertnlp_allennlp.plugin.predictor import EnhancedUDPredictor

__version__ = "0.2.0"
__all__ = [
    "Document",
    "Edge",
    "EmptyNodeId",
    "EnhancedUDPredictor",
    "LanguageError",
    "MultiwordToken",
    "Parser",
    "Sentence",
    "UnparsedWarning",
    "UserError",
    "Word",
    "enhance",
    "read_documents",
]

turn_off_telemetry()  # here, since every interface imports this module before any library

# Imported on first use: AllenNLP takes seconds to import, and most commands need none of it.
_LAZY = {
    "EnhancedUDPredictor": "plugin.predictor",
    "Parser": "parsing.parser",
    "enhance": "corpus.enhancement",
    "read_documents": "corpus.readers",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with explaining_missing_packages():
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
