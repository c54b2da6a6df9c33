"""The attributes of a word, by their names in CoreNLP and in CoNLL-U."""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter

from robertnlp_allennlp.graphs.sentence import Word, has_space_after
from robertnlp_allennlp.graphs.universal import UPOS_TAGS
from robertnlp_allennlp.search.errors import PatternError
from robertnlp_allennlp.search.values import Plain, Value

Reader = Callable[[Word], str | None]

_FIELDS = {
    **dict.fromkeys(("word", "form", "text", "value"), "form"),
    "lemma": "lemma",
    **dict.fromkeys(("upos", "cpos"), "upos"),
    "xpos": "xpos",
    **dict.fromkeys(("morphofeatures", "feats"), "feats"),
    "deprel": "deprel",
    "misc": "misc",
}
_READERS: dict[str, Reader] = {
    **{name: attrgetter(field) for name, field in _FIELDS.items()},
    **dict.fromkeys(("tag", "pos"), lambda word: word.xpos or word.upos),
    **dict.fromkeys(("idx", "id"), lambda word: str(word.id)),
    "after": lambda word: " " * has_space_after(word),
}


def attribute_reader(name: str, value: Value, column: int) -> Reader:
    """What reads an attribute that is compared with `value`. Capitals start a feature's name."""
    if name in ("tag", "pos") and isinstance(value, Plain) and value.text in UPOS_TAGS:
        return lambda word: word.xpos if word.xpos == value.text else word.upos
    tag = (value.text or "") if isinstance(value, Plain) else ""
    if _FIELDS.get(name) == "upos" and tag not in UPOS_TAGS and tag.upper() in UPOS_TAGS:
        raise PatternError(column, f"write the tag {tag!r} as {tag.upper()!r}")
    if name in _READERS:
        return _READERS[name]
    if name.lower() in _READERS:
        raise PatternError(column, f"write the attribute {name!r} as {name.lower()!r}")
    if name[0].isupper():
        return entry_reader("feats", Plain(name), value, column)
    known = "word, lemma, upos, xpos, tag, idx, deprel, after, morphofeatures, misc"
    cause = f"words have no attribute {name!r}; choose from {known} or a feature such as Tense"
    raise PatternError(column, cause)


def entry_reader(name: str, key: Value, value: Value, column: int) -> Reader:
    """What reads an entry of FEATS or MISC. Where several keys fit, one with `value` is taken."""
    if _FIELDS.get(name) not in ("feats", "misc"):
        raise PatternError(column, f"only morphofeatures and misc have entries, and not {name!r}")
    read_column = _READERS[name]

    @lru_cache(maxsize=4096)
    def entry(text: str | None) -> str | None:
        items = (item.partition("=") for item in text.split("|")) if text else ()
        found = [own for label, _, own in items if key.accepts(label)]
        return next(filter(value.accepts, found), found[0]) if found else None

    return lambda word: entry(read_column(word))
