"""How a treebank spells function words in its labels: Czech `ve` as `v`, English `&` as `and`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from robertnlp_allennlp.labels.markers import Phrase, well_formed
from robertnlp_allennlp.labels.plain import plain


@dataclass(frozen=True)
class Spelling:
    """A table for the phrases that training saw, and the forms or the lemmas for all others.

    The table's keys are forms, and also forms and lemmas joined by a tab where the lemmas decide.
    With `by_citation`, nouns and verbs keep their forms among the lemmas.
    """

    by_lemmas: bool
    table: Mapping[str, str]
    by_citation: bool = False

    @classmethod
    def fit(cls, pairs: Iterable[tuple[Phrase, str]], *, lemmas: bool) -> "Spelling":
        """Learn from phrases and the markers that they stand for."""
        by_forms: dict[str, Counter[str]] = defaultdict(Counter)
        by_both: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for phrase, marker in pairs:
            by_forms[plain(phrase.forms)][marker] += 1
            if lemmas:
                by_both[plain(phrase.forms), phrase.lemmas][marker] += 1
        table = {forms: _commonest(markers) for forms, markers in by_forms.items()}
        lead = 0  # of lemmas over forms, in types, which are the better guide to unseen phrases
        for (forms, stems), markers in by_both.items():
            marker = _commonest(markers)
            lead += (marker == well_formed(stems)) - (marker == well_formed(forms))
            if marker != table[forms]:
                table[f"{forms}\t{stems}"] = marker
        return cls(by_lemmas=lead > 0, table=table)

    def plain(self, phrase: Phrase) -> str:
        """The marker without the table. It is empty for a phrase without letters."""
        lemmas = phrase.citation if self.by_citation else phrase.lemmas
        return self.by_lemmas and well_formed(lemmas) or well_formed(plain(phrase.forms))

    def learned(self, phrase: Phrase) -> str:
        table = self.table  # one of format 1 has any spelling
        forms = phrase.forms if phrase.forms in table else plain(phrase.forms)
        return table.get(f"{forms}\t{phrase.lemmas}") or table.get(forms) or self.plain(phrase)


def _commonest(counts: Counter[str]) -> str:
    return counts.most_common(1)[0][0]
