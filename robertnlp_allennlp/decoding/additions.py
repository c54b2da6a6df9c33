"""What this parser does beyond the paper, as settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from robertnlp_allennlp.errors import UserError


@dataclass(frozen=True, kw_only=True)
class Additions:
    """Each addition, with its default. `docs/parsing.md` describes them for users."""

    several_roots: bool = True
    learned_unshared: bool = True
    empty_nodes: bool = True
    morphology: bool = True
    lemma_markers: bool = True
    tree_bonus: float = 4.0
    edge_bias: float = -2.0
    transducer: bool = True  # in the paper too; off, it gives the paper's "heuristic" system

    @property
    def markers_from_lemmas(self) -> bool:
        return self.lemma_markers and self.morphology

    def overridden(self, overrides: Mapping[str, Any]) -> "Additions":
        """A copy with some settings changed. The key `preset` applies before the others."""
        changes = dict(overrides)
        preset = changes.pop("preset", "default")
        if preset not in PRESETS:
            raise UserError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
        current = asdict(self)
        for name, value in changes.items():
            if name not in current:
                raise UserError(f"unknown setting {name!r}; choose from {', '.join(current)}")
            is_switch = isinstance(current[name], bool)
            if isinstance(value, bool) != is_switch or not isinstance(value, int | float):
                expected = "true or false" if is_switch else "a number"
                raise UserError(f"the setting {name} takes {expected}, not {value!r}")
        return replace(self, **{**PRESETS[preset], **changes})


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "several_roots": False,
        "learned_unshared": False,
        "empty_nodes": False,
        "morphology": False,
        "lemma_markers": False,
        "tree_bonus": 0.0,
        "edge_bias": 0.0,
    },
}
