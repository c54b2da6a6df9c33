"""What a style learns from its treebank, beyond what the paper's system does."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LabelSettings:
    """The settings that take effect in training. `docs/parsing.md` describes them for users."""

    empty_nodes: bool = True
    morphology: bool = True
    lemma_markers: bool = True
    guidelines: bool = False

    @property
    def markers_from_lemmas(self) -> bool:
        return self.lemma_markers and self.morphology
