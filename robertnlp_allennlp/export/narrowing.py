"""A model with fewer styles, and without the classes that only the others had."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from robertnlp_allennlp.decoding.inventory import TAG_COLUMNS
from robertnlp_allennlp.model.description import Description
from robertnlp_allennlp.model.style import Style
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.transfer import copy_weights


def keep_default_styles(
    network: Network, description: Description, styles: Sequence[Style]
) -> tuple[Network, Description, list[Style]]:
    """Keep the first style of each language, and every style whose language is unknown."""
    languages, old = description.languages, description.inventory
    numbers = [n for n, code in enumerate(languages) if code is None or code not in languages[:n]]
    kept, names = [styles[n] for n in numbers], tuple(old.styles[n] for n in numbers)
    classes = {}
    for column in TAG_COLUMNS:
        allowed = np.logical_or.reduce([style.tagset.allowed(old, column) for style in kept])
        classes[column] = tuple(compress(getattr(old, column), allowed))
    inventory = replace(old, styles=names, **classes)
    narrow = Network(description.shape, description.settings, inventory)
    copy_weights(network.state_dict(), old, narrow, inventory)
    scores = {name: own for name, own in description.card.dev_scores.items() if name in names}
    description = replace(
        description,
        card=replace(description.card, dev_scores=scores),
        languages=tuple(languages[n] for n in numbers),
        inventory=inventory,
    )
    return narrow.eval(), description, kept
