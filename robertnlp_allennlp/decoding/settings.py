"""How scores become a graph, and the users' way to change settings by name."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.labels.settings import LabelSettings

GRAPH_SOURCES = ("enhancer", "universal", "biaffine")
LARGEST_NUMBER = 1000  # the numbers are log-odds, so one far smaller than this decides every edge


@dataclass(frozen=True, kw_only=True)
class DecoderSettings:
    """The settings that take effect in parsing. `docs/parsing.md` describes them for users."""

    graph: str = "enhancer"
    several_roots: bool = True
    learned_unshared: bool = True
    empty_nodes: bool = True
    morphology: bool = True
    valid_trees: bool = True
    quick_boundaries: bool = True
    tree_bonus: float = 4.0
    edge_bias: float = -2.0
    transducer: bool = True  # in the paper too; off, it gives the paper's "heuristic" system


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "graph": "biaffine",
        "several_roots": False,
        "learned_unshared": False,
        "empty_nodes": False,
        "morphology": False,
        "valid_trees": False,
        "quick_boundaries": False,
        "lemma_markers": False,
        "tree_bonus": 0.0,
        "edge_bias": 0.0,
    },
}
_DEFAULTS = asdict(DecoderSettings()) | asdict(LabelSettings())


def check_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings, with those that the key `preset` stands for beneath them."""
    changes = dict(given)
    preset = changes.pop("preset", "default")
    if preset not in PRESETS:
        raise UserError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    for name, value in changes.items():
        if name not in _DEFAULTS:
            raise UserError(f"unknown setting {name!r}; choose from {', '.join(_DEFAULTS)}")
        if name == "graph":
            fits, expected = value in GRAPH_SOURCES, f"one of {', '.join(GRAPH_SOURCES)}"
        elif isinstance(_DEFAULTS[name], bool):
            fits, expected = isinstance(value, bool), "true or false"
        else:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            fits = is_number and abs(value) <= LARGEST_NUMBER
            expected = f"a number from -{LARGEST_NUMBER} to {LARGEST_NUMBER}"
        if not fits:
            raise UserError(f"the setting {name} takes {expected}, not {value!r}")
    return PRESETS[preset] | changes


def overridden[Settings: (DecoderSettings, LabelSettings)](
    settings: Settings, given: Mapping[str, Any]
) -> Settings:
    """A copy of `settings`, changed by those of the given ones that are of its kind."""
    changes = check_settings(given)
    return replace(settings, **{name: changes[name] for name in changes.keys() & asdict(settings)})
