"""Searching graphs with Semgrex patterns."""

from robertnlp_allennlp.search.match import Match
from robertnlp_allennlp.search.pattern import Pattern
from robertnlp_allennlp.search.phrases import Phrase

__all__ = ["Match", "Pattern", "Phrase"]
