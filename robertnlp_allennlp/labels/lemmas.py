"""Lemmas from edit rules, which the network predicts, and from a lexicon.

A rule is `casing|old prefix|new prefix|old suffix|new suffix`: `lower|||ies|y` takes `Ponies` to
`pony`. It spells out what it removes, so that a wrong rule seldom applies.
"""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from os.path import commonprefix
from pathlib import Path
from urllib.parse import unquote

from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.storage import reading, string_table, write_json

LEXICON_FILE = "lemmas.json"
_CASINGS: dict[str, Callable[[str], str]] = {
    "keep": str,
    "lower": str.lower,
    "title": str.capitalize,
    "upper": str.upper,
}
_SPACES = re.compile(r"\s{2,}")
_LONGEST_SEARCHED = 64  # the search for a stem inside a word is quadratic
_MINIMUM_SHARE = 0.1  # a rarer lemma of a form is taken for a slip of annotation


@lru_cache(maxsize=1 << 17)
def lemma_rule(form: str, lemma: str) -> str:
    """The rule that takes `form` to `lemma` and keeps the longest stem."""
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
    cased = recase(form)
    start, end = len(old_prefix), len(cased) - len(old_suffix)
    if start > end or not cased.startswith(old_prefix) or not cased.endswith(old_suffix):
        return None
    return _tidy(new_prefix + cased[start:end] + new_suffix) or None


def _tidy(lemma: str) -> str:
    """What CoNLL-U allows: NFC, with no space at either end or beside another."""
    return unicodedata.normalize("NFC", _SPACES.sub(" ", lemma.strip()))


class Lemmatizer:
    """A lexicon of training words, which overrules the network's rules where it is sure.

    `lexicon` maps a form and a UPOS tag, joined by a tab, to their lemmas, commonest first and
    joined by tabs. One flat table of strings loads several times faster than nested ones.
    """

    def __init__(self, lexicon: Mapping[str, str]) -> None:
        self._lexicon = lexicon

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> "Lemmatizer":
        seen = Counter(
            (word.form, word.upos, word.lemma) for sentence in sentences for word in sentence.words
        )
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (form, upos, lemma), count in seen.items():
            entry = counts[f"{form}\t{upos}"]  # a form without a lemma is still a known form
            if lemma:
                entry[_tidy(lemma)] += count
        return cls(
            {
                key: "\t".join(
                    lemma
                    for rank, (lemma, count) in enumerate(entry.most_common())
                    if rank == 0 or count >= _MINIMUM_SHARE * entry.total()
                )
                for key, entry in counts.items()
            }
        )

    def lemma(self, form: str, upos: str, rules: Sequence[str]) -> str:
        """The lemma, given the network's best rules, best first.

        Where the lexicon has several, the rules choose among them. Where it has none and no rule
        applies, the lemma is the form, in the best rule's casing.
        """
        entry = self._lexicon.get(f"{form}\t{upos}")
        if entry and "\t" not in entry:
            return entry
        proposed = filter(None, (apply_rule(rule, form) for rule in rules))
        if entry:
            known = entry.split("\t")
            return next((lemma for lemma in proposed if lemma in known), known[0])
        if entry := self._lexicon.get(f"{form.lower()}\t{upos}"):
            # The lexicon knows the letters, and the network knows better about their case.
            known = entry.lower().split("\t")
            fallback = entry.partition("\t")[0]
            return next((lemma for lemma in proposed if lemma.lower() in known), fallback)
        recase = _CASINGS.get(rules[0].partition("|")[0], str) if rules else str
        return next(proposed, None) or _tidy(recase(form)) or "_"

    def knows(self, form: str) -> bool:
        """Whether training had this form, in any casing."""
        return form.lower() in self._forms

    @cached_property
    def _forms(self) -> set[str]:
        return {key.partition("\t")[0].lower() for key in self._lexicon}

    def save(self, folder: Path) -> None:
        write_json(folder / LEXICON_FILE, {"lexicon": self._lexicon})

    @classmethod
    def load(cls, folder: Path) -> "Lemmatizer":
        with reading(path := folder / LEXICON_FILE):
            return cls(string_table(json.loads(path.read_bytes())["lexicon"]))
