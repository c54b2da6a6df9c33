"""Telling the language of text, with the benefit of the doubt for those that are covered."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

LONG = 20  # words; a shorter stretch takes its language from the text around it
KNOWN_SHARE = 0.7  # English text has more of its words than this in the lexicon, nearly always
CLEAR_LEAD = 20.0  # in log-probability, of the identifier's best language over the best covered one
DEFAULT_LEAD = 3.0  # that the first covered language starts with, which settles very short texts
ENGLISH = "en"
_SAMPLE = 5000  # characters that the identifier reads
_FEWEST_TO_TRUST = 4  # words, for the lexicon to overrule the text around them
_LETTERS_A_WORD = 8  # in scripts that have no spaces
# The identifier's classes for what is no language, and for a pidgin that lists of names resemble.
_NO_VERDICT = ("zxx", "pcm")
_WORD = regex.compile(r"[\p{L}\p{M}]{1,100}")
_NOT_PROSE = regex.compile(
    r"(?<!\S)\S{0,200}?(?:[@_\\/=]|\d\p{L}|\p{Ll}\p{Lu}|\w\.\w|\p{Latin}{40})\S*"
)
_QUOTATION = regex.compile(
    r"""["“„«»「][^"“”„«»「」]{0,300}["”“»«」]|(?<!\w)['‘‚](?:[^'‘’‚]|(?<=\w)['’](?=\w)){1,300}['’‘](?!\w)"""
)


def language_name(code: str) -> str:
    """The English name for an ISO 639 code, or the code itself if it is none."""
    from iso639 import Lang, is_language

    return Lang(code).name.partition(" (")[0] if is_language(code) else code


class _Stretch(NamedTuple):
    """Consecutive units of text, with their words. `familiar` is whether those look English."""

    units: list[str]
    words: list[str]
    familiar: bool

    @property
    def size(self) -> int:
        return max(len(self.words), sum(map(len, self.words)) // _LETTERS_A_WORD)


class LanguageJudge:
    """`covered` gives the languages that there are models for, the default first.

    `is_english` says whether a word is in an English lexicon. Most English text is told by that
    alone, which spares the language identifier's half second of loading.
    """

    def __init__(
        self, covered: Callable[[], Sequence[str]], is_english: Callable[[str], bool] | None
    ) -> None:
        self._covered = covered
        self._is_english = is_english

    def __call__(self, units: Sequence[str], before: str | None = None) -> list[str]:
        """The language of each paragraph or sentence. `before` is that of the text before them.

        A long unit is judged alone, and so is a long run of short ones. What is left follows its
        neighbours where they agree.
        """
        stretches = self._stretches(units)
        if all(stretch.familiar for stretch in stretches) and before in (None, ENGLISH):
            return [ENGLISH] * len(units)
        found = [self._judge(each) if each.size >= LONG else None for each in stretches]
        if before is None and not any(found):
            return [self._judge(self._stretch(list(units)))] * len(units)
        languages: list[str] = []
        for index, stretch in enumerate(stretches):
            if not (language := found[index]):
                after = next(filter(None, found[index + 1 : index + LONG]), None)
                around = {before, after} - {None}
                trusted = stretch.familiar and len(stretch.words) >= _FEWEST_TO_TRUST
                language = around.pop() if len(around) == 1 and not trusted else None
            before = found[index] or before
            languages += [language or self._judge(stretch)] * len(stretch.units)
        return languages

    def _stretches(self, units: Sequence[str]) -> list[_Stretch]:
        stretches: list[_Stretch] = []
        in_run = False
        for stretch in (self._stretch([unit]) for unit in units):
            is_short = stretch.size < LONG
            if (
                in_run
                and is_short
                and (stretch.familiar == stretches[-1].familiar or not stretch.words)
            ):
                stretches[-1].units.extend(stretch.units)
                stretches[-1].words.extend(stretch.words)
            else:
                stretches.append(stretch)
            in_run = is_short
        return stretches

    def _stretch(self, units: list[str]) -> _Stretch:
        """Short quotations, addresses and code say nothing about the text around them."""
        text = " ".join(units)
        words = _WORD.findall(text)
        if not words or not self._is_familiar(words):
            text = _NOT_PROSE.sub(" ", text)
            outside = _WORD.findall(_QUOTATION.sub(_unless_short, text))
            inside = _WORD.findall(text)
            words = outside if outside or len(inside) < 2 * LONG else inside
        return _Stretch(units, words, self._is_familiar(words))

    def _is_familiar(self, words: Sequence[str]) -> bool:
        if self._is_english is None:
            return False
        if sum(map(self._is_english, words)) >= KNOWN_SHARE * len(words):
            return True
        common = [word for word in words if not word[0].isupper()]  # without the names
        return len(common) >= LONG // 2 and sum(map(self._is_english, common)) >= KNOWN_SHARE * len(
            common
        )

    def _judge(self, stretch: _Stretch) -> str:
        if stretch.familiar:
            return ENGLISH
        covered, words = self._covered(), stretch.words
        # Capitalized words may be names in any language, so they alone are never refused.
        known = self._is_english or (lambda _: False)
        only_names = all(word[0].isupper() and not word.isupper() or known(word) for word in words)
        if not words or (only_names and len(covered) == 1):
            return covered[0]

        import py3langid

        ranking = py3langid.rank(" ".join(words)[:_SAMPLE])
        (best, top), scores = ranking[0], dict(ranking)
        scores["nb"] = scores["no"]  # the identifier's Norwegian is Bokmål
        scores[covered[0]] = scores.get(covered[0], -math.inf) + DEFAULT_LEAD
        nearest = max(covered, key=lambda code: scores.get(code, -math.inf))
        is_clear = top - scores.get(nearest, -math.inf) > CLEAR_LEAD
        return best if is_clear and best not in _NO_VERDICT and not only_names else nearest


def _unless_short(quotation: regex.Match[str]) -> str:
    return " " if len(_WORD.findall(quotation[0])) < LONG else quotation[0]
