"""Advice on labels that are legal in a pattern, but seldom find what their writer means."""

from collections.abc import Iterator

from robertnlp_allennlp.search.terms import Step, Term
from robertnlp_allennlp.search.values import Plain

_WITH_MARKERS = {
    "obl": "obl:on",
    "nmod": "nmod:of",
    "conj": "conj:and",
    "acl": "acl:to",
    "advcl": "advcl:if",
}
_RENAMED = {
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "mwe": "fixed",
    "neg": "advmod",
}


def label_hints(term: Term) -> Iterator[str]:
    if isinstance(term, Step) and isinstance(term.label, Plain):
        if (label := term.label.text) in _WITH_MARKERS:
            yield (
                f"`{label}` doesn't match labels such as `{_WITH_MARKERS[label]}`;"
                f" write /{label}.*/ for those too, or /{label}/ for none of them"
            )
        elif label in _RENAMED:
            yield f"`{label}` is a label from before UD 2, which calls it `{_RENAMED[label]}`"
    for part in term.parts:
        yield from label_hints(part)
