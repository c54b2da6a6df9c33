"""Parse text into Enhanced Universal Dependencies graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, MultiwordToken, Sentence, Word

if TYPE_CHECKING:
    from robertnlp_allennlp.plugin.predictor import EnhancedUDPredictor
    from robertnlp_allennlp.runtime.parser import Parser

__version__ = "0.1.0"
__all__ = [
    "Edge",
    "EmptyNodeId",
    "EnhancedUDPredictor",
    "MultiwordToken",
    "Parser",
    "Sentence",
    "UserError",
    "Word",
]

# Imported on first use: AllenNLP takes seconds to import, and most commands need none of it.
_LAZY = {"EnhancedUDPredictor": "plugin.predictor", "Parser": "runtime.parser"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
