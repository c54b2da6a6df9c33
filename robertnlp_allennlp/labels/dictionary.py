"""A language's forms and their lemmas, which choose the lemmas of words that training never saw."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from os.path import commonprefix
from pathlib import Path

from robertnlp_allennlp.graphs.sentence import Word
from robertnlp_allennlp.labels.automaton import Automaton
from robertnlp_allennlp.labels.lemma_rules import apply_rule, lemma_rule
from robertnlp_allennlp.labels.plain import plain
from robertnlp_allennlp.labels.storage import reading, string_table, strings, write_json
from robertnlp_allennlp.labels.word_lists import ANY_TAG, Entry, word_list

TABLES_FILE, FORMS_FILE = "dictionary.json", "dictionary.xz"
_MOST_READINGS = 20  # of one form
_LONGEST_FORM = 48
_SHORTEST_LAST_PART, _SHORTEST_FIRST_PART = 5, 3  # of a compound
_AGREEMENT = 0.7  # the share of a treebank's lemmas that must be the list's, for it to be followed
_PRIOR = 2  # how many words a tag's share counts for, in that of one kind of change
_COMPOUND_MARKS = str.maketrans("", "", "#_=-")


class Dictionary:
    """A word list, and how far one treebank agrees with it.

    The list may take *tired* to *tire* where the treebank keeps it for an adjective. So it is
    `followed` for some tags, but for the `exceptions`, which are a tag with a change of ending.
    `bare` has the pairs of a tag and features whose words are usually their own lemmas.
    """

    def __init__(
        self,
        packed: bytes,
        credit: Mapping[str, str],
        followed: Iterable[str] = (),
        exceptions: Iterable[str] = (),
        bare: Iterable[str] = (),
    ) -> None:
        self.credit = credit
        self._packed = packed
        self._followed, self._exceptions, self._bare = set(followed), set(exceptions), set(bare)

    @classmethod
    def fit(cls, language: str, words: Iterable[Word]) -> "Dictionary | None":
        """From the language's word list, if it has one, and from the words of a treebank."""
        if not (source := _packed_list(language)):
            return None
        dictionary = cls(*source)
        changes: dict[tuple[str, str], list[bool]] = defaultdict(list)
        tags: dict[str, list[bool]] = defaultdict(list)
        bare = Counter[str]()
        types = {(plain(word.form), word.upos, word.feats, word.lemma) for word in words}
        for form, upos, feats, lemma in types:
            if not (upos and lemma):
                continue
            bare[f"{upos}\t{feats}"] += 1 if _letters(form) == _letters(lemma) else -1
            if listed := dictionary._lemmas(form, upos):
                tags[upos].append(_letters(lemma) in map(_letters, listed))
                for own in listed:
                    changes[upos, _change(form, upos, own)].append(tags[upos][-1])
        shares = {upos: sum(agreed) / (len(agreed) + 1) for upos, agreed in tags.items()}
        dictionary._followed = {upos for upos, share in shares.items() if share >= _AGREEMENT}
        dictionary._exceptions = {
            change
            for (upos, change), agreed in changes.items()
            if ((sum(agreed) + _PRIOR * shares[upos]) / (len(agreed) + _PRIOR) >= _AGREEMENT)
            != (upos in dictionary._followed)
        }
        dictionary._bare = {kind for kind, lead in bare.items() if lead > 0}
        return dictionary

    def choose(
        self, form: str, upos: str, feats: str | None, proposed: Sequence[str]
    ) -> str | None:
        """The lemma of a form, given the network's proposals, or `None` to leave it to them."""
        if len(form) > _LONGEST_FORM:
            return None
        by_letters: dict[str, str] = {}
        for lemma in proposed:
            by_letters.setdefault(_letters(lemma), lemma)
        if listed := self._lemmas(form, upos):
            listed = [lemma for lemma in listed if self._follows(form, upos, lemma)]
            is_bare = f"{upos}\t{feats}" in self._bare
            listed.sort(key=lambda lemma: (_letters(lemma) == _letters(form)) != is_bare)
            return by_letters.get(_letters(listed[0]), listed[0]) if listed else None
        if upos not in self._followed:
            return None
        # The tag may be wrong, or the list may lack this form of a word that it has.
        others = {apply_rule(rule, form) for _, rule in self._readings(form.lower())}
        for lemma in proposed:
            if others and lemma.lower() in {*others, form.lower()} or self._is_lemma(lemma, upos):
                return by_letters[_letters(lemma)]
        is_word = form.replace("-", "").isalpha()
        return self._by_last_part(form, upos, by_letters) if is_word else None

    def _by_last_part(self, form: str, upos: str, proposed: Mapping[str, str]) -> str | None:
        """A compound inflects as its last part does, and most other words as one that they end in."""
        form = form.lower()
        for at in range(1, len(form) - 2):
            first, last = form[:at], form[at:]
            if len(last) < _SHORTEST_LAST_PART and first[-1] != "-":
                continue
            listed = [each for each in self._lemmas(last, upos) if self._follows(last, upos, each)]
            for lemma in listed:
                if found := proposed.get(_letters(first + lemma)):
                    return found
            is_compound = first[-1] == "-" or at >= _SHORTEST_FIRST_PART and self._readings(first)
            is_inflected = next(iter(proposed), form) != form and listed[:1] != [last]
            if listed and (is_compound or is_inflected and len(last) > _SHORTEST_LAST_PART):
                return first + listed[0].lower()
        return None

    def tags(self, form: str) -> set[str]:
        """The tags that the list has for exactly this form. One that it doesn't tell is empty."""
        return {upos for upos, _ in self._readings(form)}

    def _is_lemma(self, lemma: str, upos: str) -> bool:
        return _letters(lemma) in map(_letters, self._lemmas(lemma, upos))

    def _follows(self, form: str, upos: str, lemma: str) -> bool:
        return (upos in self._followed) != (_change(form, upos, lemma) in self._exceptions)

    def _lemmas(self, form: str, upos: str) -> list[str]:
        """A name is looked up as it is written, and any other word in lower case first."""
        for spelling in [form] if upos == "PROPN" else dict.fromkeys([form.lower(), form]):
            rules = (rule for tag, rule in self._readings(spelling) if tag in (upos, ANY_TAG))
            if lemmas := [lemma for rule in rules if (lemma := apply_rule(rule, spelling))]:
                return lemmas
        return []

    def _readings(self, form: str) -> list[tuple[str, str]]:
        """Each tag of the form, with the rule that gives its lemma."""
        endings = self._forms.endings(f"{form}\t".encode("utf-8", "replace"))
        lines = (ending.decode("utf-8", "replace") for ending in islice(endings, _MOST_READINGS))
        return [line[1:-1].partition("\t")[::2] for line in lines]

    @cached_property
    def _forms(self) -> Automaton:
        with reading(FORMS_FILE):
            return Automaton.from_bytes(self._packed)

    def save(self, folder: Path) -> None:
        sets = {"followed": self._followed, "exceptions": self._exceptions, "bare": self._bare}
        tables = {name: sorted(items) for name, items in sets.items()}
        write_json(folder / TABLES_FILE, {"credit": self.credit, **tables})
        (folder / FORMS_FILE).write_bytes(self._packed)

    @classmethod
    def load(cls, folder: Path) -> "Dictionary":
        with reading(path := folder / FORMS_FILE):
            packed = path.read_bytes()
        with reading(path := folder / TABLES_FILE):
            tables = json.loads(path.read_bytes())
            sets = (strings(tables[name]) for name in ("followed", "exceptions", "bare"))
            return cls(packed, string_table(tables["credit"]), *sets)


@cache
def _packed_list(language: str) -> tuple[bytes, dict[str, str]] | None:
    source = word_list(language)
    return source and (Automaton.build(_lines(source.entries)).to_bytes(), source.credit)


def _lines(entries: Iterable[Entry]) -> Iterator[bytes]:
    """A form, the reading's rank as one digit, its tag, and its rule."""
    previous, rank = None, 0
    for form, upos, lemma in entries:
        previous, rank = (form, upos), min(rank + 1, 9) if (form, upos) == previous else 0
        if form and lemma and (form + lemma).isprintable():
            yield f"{plain(form)}\t{rank}{upos}\t{lemma_rule(form, lemma)}\n".encode()


def _letters(lemma: str) -> str:
    """What is compared of a lemma. Treebanks differ in capitals, and in marking compounds."""
    return plain(lemma).lower().translate(_COMPOUND_MARKS)


def _change(form: str, upos: str, lemma: str) -> str:
    """A tag, the form's last letters, and the lemma's where they differ."""
    form, lemma = _letters(form), _letters(lemma)
    stem = len(commonprefix([form, lemma]))
    return f"{upos}\t{form[-2:]}\t{'=' if form == lemma else lemma[stem:][-2:]}"
