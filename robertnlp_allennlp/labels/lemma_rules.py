"""Edit rules, which take a word's plain spelling to its lemma.

A rule is `casing|old prefix|new prefix|old suffix|new suffix`: `lower|||ies|y` takes `Ponies` to
`pony`. It spells out what it removes, so that a wrong rule seldom applies.
"""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from urllib.parse import unquote

from robertnlp_allennlp.labels.plain import plain

_CASINGS: dict[str, Callable[[str], str]] = {
    "keep": str,
    "lower": str.lower,
    "title": str.capitalize,
    "upper": str.upper,
}
_SPACES = re.compile(r"\s{2,}")
_LONGEST_SEARCHED = 64  # the search for a stem inside a word is quadratic


@lru_cache(maxsize=1 << 17)
def lemma_rule(form: str, lemma: str) -> str:
    """The rule that takes `form` to `lemma` and keeps the longest stem."""
    form = plain(form)
    casings = ["lower"] if lemma == lemma.lower() else ["keep", "title", "upper"]
    stems = {casing: _stem(_CASINGS[casing](form), lemma) for casing in casings}
    casing = max(casings, key=lambda name: stems[name][2])
    cased, (start, lemma_start, length) = _CASINGS[casing](form), stems[casing]
    edits = (
        cased[:start],
        lemma[:lemma_start],
        cased[start + length :],
        lemma[lemma_start + length :],
    )
    return "|".join([casing, *(edit.replace("%", "%25").replace("|", "%7C") for edit in edits)])


def _stem(form: str, lemma: str) -> tuple[int, int, int]:
    """Where the shared stem starts in the form and in the lemma, and its length."""
    shared = len(commonprefix([form, lemma]))
    if (
        shared < 3
        and shared < min(len(form), len(lemma))
        and len(form + lemma) <= _LONGEST_SEARCHED
    ):
        match = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
        if match.size > max(shared, 1):
            return match
    return 0, 0, shared


@lru_cache(maxsize=4096)
def _parse_rule(rule: str) -> tuple[Callable[[str], str], str, str, str, str] | None:
    casing, *edits = rule.split("|")
    if casing not in _CASINGS or len(edits) != 4:
        return None
    old_prefix, new_prefix, old_suffix, new_suffix = map(unquote, edits)
    return _CASINGS[casing], old_prefix, new_prefix, old_suffix, new_suffix


def apply_rule(rule: str, form: str) -> str | None:
    """The lemma that a rule gives, or None where it doesn't apply or leaves nothing."""
    if (parsed := _parse_rule(rule)) is None:
        return None
    recase, old_prefix, new_prefix, old_suffix, new_suffix = parsed
    cased = recase(plain(form))
    start, end = len(old_prefix), len(cased) - len(old_suffix)
    if start > end or not cased.startswith(old_prefix) or not cased.endswith(old_suffix):
        return None
    return tidy(new_prefix + cased[start:end] + new_suffix) or None


def recased(rule: str, form: str) -> str:
    """The form with only the rule's casing applied."""
    return tidy(_CASINGS.get(rule.partition("|")[0], str)(plain(form)))


def tidy(lemma: str) -> str:
    """What CoNLL-U allows: NFC, with no space at either end or beside another."""
    return unicodedata.normalize("NFC", _SPACES.sub(" ", lemma.strip()))
