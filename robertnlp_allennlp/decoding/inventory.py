"""The names of the network's classes."""

from dataclasses import dataclass

from robertnlp_allennlp.decoding.edge_labels import FIXED_CLASSES

TAG_COLUMNS = ("upos", "xpos", "feats", "lemma_rules")


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """One tuple of class names for each classifier. A classifier with no classes is left out.

    `edges` starts with `FIXED_CLASSES`. `relations` are the basic tree's, without `root`. In the
    tag columns, `_` stands for an empty value. `edits` expand multiword tokens, `characters` is
    the segmenter's alphabet, and `styles` names the training treebanks.
    """

    edges: tuple[str, ...] = FIXED_CLASSES
    stems: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    upos: tuple[str, ...] = ()
    xpos: tuple[str, ...] = ()
    feats: tuple[str, ...] = ()
    lemma_rules: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()
    characters: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
