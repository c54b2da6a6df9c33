"""The marks that some treebanks put between the parts of a lemma, as in `kirja#kauppa`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from zlib import crc32

MARKS = "#_="
_MARK = re.compile(f"(?<=\\w)([{MARKS}])(?=\\w)")
_LINKS = ("", "-", "s", "en", "e")  # what a form may have in place of a mark
_FEWEST, _LEAST_SHARE = 20, 0.01  # of the lemmas, that make a kind of mark a habit
_MOST_LEMMAS = 8000  # that are learned from
_PENALTY, _EPOCHS = 0.3, 20

Listing = Callable[[str], str]  # how a word list has a string: as a lemma, as a form, or not


@dataclass(frozen=True)
class Compounds:
    """A logistic regression for each kind of joint, over the places between a lemma's letters.

    A joint is a mark, after the letters that it replaces: `s_` takes *stadsdeel* to `stad_deel`.
    """

    weights: Mapping[str, Mapping[str, float]]

    @classmethod
    def fit(cls, words: Iterable[tuple[str, str, str]], listing: Listing) -> "Compounds":
        """From forms with their tags and lemmas. It has no weights if few lemmas have marks."""
        lemmas = {(lemma, upos): form for form, upos, lemma in sorted(words)}
        chosen = sorted(lemmas, key=lambda key: crc32(key[0].encode()))[:_MOST_LEMMAS]
        examples = [(*unmarked(lemmas[key], key[0]), key[1]) for key in chosen]
        counts = Counter(joint for _, joints, _ in examples for joint in joints.values())
        fewest = max(_FEWEST, _LEAST_SHARE * len(examples))
        if not (kinds := sorted(joint for joint, count in counts.items() if count >= fewest)):
            return cls({})
        rows, answers = [], []
        for lemma, joints, upos in examples:
            for at, features in _places(lemma, upos, listing):
                rows.append(dict.fromkeys(features, 1))
                answers.append(joints.get(at))
        return cls(dict(zip(kinds, _regressions(rows, answers, kinds), strict=True)))

    def mark(self, lemma: str, upos: str, listing: Listing) -> str:
        """The lemma with its marks, unless it has some already."""
        if not self.weights or _MARK.search(lemma):
            return lemma
        marked, done = "", 0
        for at, features in _places(lemma, upos, listing):
            score, joint = max(
                (sum(filter(None, map(weights.get, features))), joint)
                for joint, weights in self.weights.items()
            )
            if score > 0 and lemma.endswith(link := joint[:-1], done + 1, at):
                marked, done = marked + lemma[done : at - len(link)] + joint[-1], at
        return marked + lemma[done:]


def unmarked(form: str, lemma: str) -> tuple[str, dict[int, str]]:
    """A lemma as its form would spell it, and its joints by where the next part starts."""
    joined, *rest = _MARK.split(lemma)
    form, joints = form.lower(), {}
    for mark, part in zip(rest[::2], rest[1::2], strict=True):
        links = (each for each in _LINKS if form.startswith((joined + each + part[:2]).lower()))
        joined += (link := next(links, ""))
        joints[len(joined)] = link + mark
        joined += part
    return joined, joints


def _places(lemma: str, upos: str, listing: Listing) -> Iterator[tuple[int, list[str]]]:
    """Each place where a part may start, with its features."""
    lemma = lemma.lower()
    for at in range(2, len(lemma) - 1):
        first, last = lemma[:at], lemma[at:]
        before = listing(first) or first[-1] == "s" and listing(first[:-1]) and "linked" or ""
        after, left, right = listing(last), min(at, 6), min(len(last), 6)
        both = f"{before} {after}"
        features = [f"tag {upos}", f"both {both}", f"tag {upos} {both}"]
        features += f"left {left} {before}", f"right {right} {after}"
        features += f"shorter {min(left, right)} {both}", f"first {first}", f"last {upos} {last}"
        features += f"end {first[-1]} {after}", f"end {first[-2:]}", f"end {first[-4:]}"
        features += f"start {last[:2]}", f"start {last[:4]}", f"across {first[-1]}{last[0]}"
        features += f"across {first[-2:]}{last[:2]}", f"rest {last}"
        yield at, [*dict.fromkeys(features)]


def _regressions(
    rows: list[dict[str, int]], answers: list[str | None], kinds: list[str]
) -> Iterator[dict[str, float]]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import SGDClassifier

    table = (vectorizer := DictVectorizer()).fit_transform(rows)
    table.indices, table.indptr = table.indices.astype("int32"), table.indptr.astype("int32")
    for kind in kinds:
        model = SGDClassifier(
            "log_loss",
            penalty="l1",
            alpha=_PENALTY / len(rows),
            fit_intercept=False,
            learning_rate="invscaling",
            eta0=1.0,
            power_t=0.15,
            max_iter=_EPOCHS,
            tol=None,
            random_state=0,
        )
        weights = model.fit(table, [answer == kind for answer in answers]).coef_[0].round(2)
        yield {vectorizer.feature_names_[at]: float(weights[at]) for at in weights.nonzero()[0]}
