"""The parts of an edge's label."""

from functools import lru_cache

PATH_SEPARATOR = ">"  # between the steps of a path through empty nodes, as in `conj:and>nsubj`


@lru_cache(maxsize=8192)
def base_relation(label: str) -> str:
    """The universal relation of a label that is no path: `obl` for `obl:arg:na`."""
    return label.partition(":")[0]


@lru_cache(maxsize=8192)
def universal(label: str) -> str:
    """The label with the base relation for each step: `conj>obl` for `conj:and>obl:in`."""
    return PATH_SEPARATOR.join(map(base_relation, label.split(PATH_SEPARATOR)))
