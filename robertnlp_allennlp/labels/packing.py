"""As much of a word list as fits in a small file."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from math import log

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import cache_folder
from robertnlp_allennlp.files.writing import replacing
from robertnlp_allennlp.labels.automaton import Automaton, shared_length
from robertnlp_allennlp.labels.lemma_rules import written_rule
from robertnlp_allennlp.labels.plain import plain
from robertnlp_allennlp.labels.word_lists import Entry, WordList

MOST_BYTES = 330_000
_VERSION = 1  # of what `pack` makes of a list, for the cache
_MOST_LEMMAS, _MOST_FORMS = 80_000, 800_000  # that are tried first; more would seldom fit
_SHORTEST_PART, _ROOT = 4, 5  # letters: of a compound's last part; that relatives share
_LARGEST_FAMILY = 30
_FAULT = 4  # letters that a lemma counts as longer for each thing that makes it less needed
_LONGEST_PREFIX = 5  # that inflection adds


def packed_list(language: str, source: WordList) -> bytes:
    """The list, packed. That takes some seconds, so the result is kept in the user's cache."""
    path = cache_folder() / "dictionaries" / f"{language}-{source.credit['release']}-{_VERSION}.xz"
    with suppress(OSError, ValueError):
        Automaton.from_bytes(packed := path.read_bytes())
        return packed
    packed = pack(list(source.entries))
    with suppress(OSError, UserError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(packed)
    return packed


def pack(entries: Sequence[Entry], most_bytes: int = MOST_BYTES) -> bytes:
    """An automaton of lines: a form, a tab, the reading's rank as a digit, its tag, a tab, a rule.

    Of a list that is too large, it has the most useful lemmas, each with all of its forms.
    """
    sizes = Counter(lemma for _, _, lemma in entries)
    lemmas = _by_use(sizes)[:_MOST_LEMMAS]
    del lemmas[bisect([*accumulate(map(sizes.__getitem__, lemmas))], _MOST_FORMS) :]
    chosen = set(lemmas)
    entries = [entry for entry in entries if entry[2] in chosen]
    readings = _readings(entries)
    while len(packed := Automaton.build(readings).to_bytes()) > most_bytes and lemmas:
        # Rare words share less, but the paradigms stay: the size falls slower than their number.
        fitting = int(0.98 * len(lemmas) * (most_bytes / len(packed)) ** 1.3)
        dropped, lemmas = set(lemmas[fitting:]), lemmas[:fitting]
        for form, _, lemma in entries:
            if lemma in dropped:
                readings.pop(_key(form), None)
    return packed


def _by_use(sizes: Mapping[str, int]) -> list[str]:
    """The lemmas, best first, given how many forms each has.

    The lists have no frequencies, but short words are the commoner, and so are those with many
    relatives. Less needed are names, words of one form, and compounds, which inflect as their last
    parts do.
    """
    families = Counter(lemma[:_ROOT] for lemma in sizes)

    def cost(lemma: str) -> float:
        is_compound = any(lemma[at:] in sizes for at in range(2, len(lemma) - _SHORTEST_PART + 1))
        family = log(min(families[lemma[:_ROOT]], _LARGEST_FAMILY))
        faults = is_compound + (sizes[lemma] == 1) + (lemma[:1].isupper() and not capitals)
        return len(lemma) - 1.5 * family + _FAULT * faults

    capitals = 2 * sum(lemma[:1].isupper() for lemma in sizes) > len(sizes)  # as in German
    return sorted(sizes, key=cost)


def _readings(entries: Sequence[Entry]) -> dict[bytes, tuple[bytes, ...]]:
    readings: dict[bytes, tuple[bytes, ...]] = {}
    for form, upos, lemma in entries:
        if form and lemma and (form + lemma).isprintable():
            earlier = readings.get(key := _key(form), ())
            edits = _edits(key[:-1].decode(), lemma)
            readings[key] = (*earlier, _reading(len(earlier), upos, *edits))
    return readings


def _key(form: str) -> bytes:
    return f"{plain(form)}\t".encode()


@lru_cache(maxsize=1 << 16)
def _reading(rank: int, upos: str, old_prefix: str, old_suffix: str, new_suffix: str) -> bytes:
    rule = written_rule("keep", old_prefix, "", old_suffix, new_suffix)
    return f"{min(rank, 9)}{upos}\t{rule}\n".encode()


def _edits(form: str, lemma: str) -> tuple[str, str, str]:
    """The prefix and the suffix that the form loses, and the suffix that it gains."""
    start = max(0, form.find(lemma[:3], 0, _LONGEST_PREFIX + 3))
    stem = shared_length(form[start:], lemma)
    return form[:start], form[start + stem :], lemma[stem:]
