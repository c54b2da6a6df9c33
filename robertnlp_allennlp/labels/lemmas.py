"""Lemmas from edit rules, which the network predicts, from a lexicon and from a dictionary."""

import json
import logging
from collections import ChainMap, Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.graphs.universal import UPOS_TAGS
from robertnlp_allennlp.labels.compounds import MARKS
from robertnlp_allennlp.labels.dictionary import FORMS_FILE, Dictionary
from robertnlp_allennlp.labels.lemma_rules import apply_rule, recased, tidy
from robertnlp_allennlp.labels.plain import plain
from robertnlp_allennlp.labels.storage import reading, string_table, write_json

LEXICON_FILE = "lemmas.json"
_MINIMUM_SHARE = 0.1  # a rarer lemma of a form is taken for a slip of annotation


class Lemmatizer:
    """A lexicon of training words, which overrules the network's rules where it is sure.

    `lexicon` maps a form and a UPOS tag, joined by a tab, to their lemmas, commonest first and
    joined by tabs. One flat table of strings loads several times faster than nested ones.
    The `dictionary`, where there is one, is for the words that the lexicon lacks.
    """

    def __init__(self, lexicon: Mapping[str, str], dictionary: Dictionary | None = None) -> None:
        self._lexicon = lexicon
        self.dictionary = dictionary

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> "Lemmatizer":
        seen = Counter(
            (plain(word.form), word.upos, word.lemma)
            for sentence in sentences
            for word in sentence.words
        )
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (form, upos, lemma), count in seen.items():
            entry = counts[f"{form}\t{upos}"]  # a form without a lemma is still a known form
            if lemma:
                entry[tidy(lemma)] += count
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

    def add_dictionary(self, language: str | None, sentences: Sequence[Sentence]) -> None:
        """Fit the language's word list to a treebank, if it has lemmas and there is such a list."""
        words = [word for sentence in sentences for word in sentence.words if word.lemma]
        try:
            self.dictionary = Dictionary.fit(language, words) if language and words else None
        except ImportError as error:
            logging.getLogger(__name__).warning("%s, so lemmas do without a dictionary", error)

    def lemma(self, form: str, upos: str, rules: Sequence[str], feats: str | None = None) -> str:
        """The lemma, given the network's best rules, best first.

        Where the lexicon has several, the rules choose among them. Where it has none, the
        dictionary chooses. If no rule applies either, the lemma is the form, in the best rule's
        casing. The form is read in its plain spelling.
        """
        entry = self._lexicon.get(f"{form}\t{upos}")  # a lexicon of format 1 has any spelling
        if not entry:
            entry = self._lexicon.get(f"{(form := plain(form))}\t{upos}")
        if entry and "\t" not in entry:
            return entry
        proposed = [
            self._spellings.get((lemma, upos), lemma)
            for rule in rules
            if (lemma := apply_rule(rule, form)) and (lemma[0] not in MARKS or lemma[0] in form)
        ]
        if entry:
            known = entry.split("\t")
            return next((lemma for lemma in proposed if lemma in known), known[0])
        if entry := self._lexicon.get(f"{form.lower()}\t{upos}"):
            # The lexicon knows the letters, and the network knows better about their case.
            known = entry.lower().split("\t")
            fallback = entry.partition("\t")[0]
            return next((lemma for lemma in proposed if lemma.lower() in known), fallback)
        guess = proposed[0] if proposed else recased(rules[0] if rules else "", form) or "_"
        if not self.dictionary:
            return guess
        chosen = tidy(self.dictionary.choose(form, upos, feats, proposed) or guess)
        return self._spellings.get((chosen, upos)) or self.dictionary.mark(chosen, upos)

    @cached_property
    def _spellings(self) -> dict[tuple[str, str], str]:
        """The lemmas that the treebank writes with vowel marks, by their plain spelling and tag."""
        if (lemmas := "".join(self._lexicon.values())) == plain(lemmas):
            return {}
        counts = Counter(
            (lemma, key.rpartition("\t")[2])
            for key, entry in self._lexicon.items()
            for lemma in entry.split("\t")
            if lemma and lemma.isprintable()
        )
        return {(plain(lemma), upos): lemma for (lemma, upos), _ in counts.most_common()[::-1]}

    def tags(self, form: str) -> set[str]:
        """The UPOS tags of a form in exactly this casing, in training or else in the dictionary."""
        tags = {tag for tag in UPOS_TAGS if f"{form}\t{tag}" in self._lexicon}
        return tags or (self.dictionary.tags(form) if self.dictionary else tags)

    def knows(self, form: str) -> bool:
        """Whether training had this form, in any casing."""
        return plain(form).lower() in self._forms

    @classmethod
    def joined(cls, lemmatizers: Sequence["Lemmatizer"]) -> "Lemmatizer":
        """One lexicon, in which each word has its entry from the first that has one."""
        return cls(dict(ChainMap(*(dict(each._lexicon) for each in lemmatizers))))

    @cached_property
    def _forms(self) -> set[str]:
        return {key.partition("\t")[0].lower() for key in self._lexicon}

    def save(self, folder: Path) -> None:
        write_json(folder / LEXICON_FILE, {"lexicon": self._lexicon})
        if self.dictionary:
            self.dictionary.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "Lemmatizer":
        dictionary = Dictionary.load(folder) if (folder / FORMS_FILE).exists() else None
        with reading(path := folder / LEXICON_FILE):
            return cls(string_table(json.loads(path.read_bytes())["lexicon"]), dictionary)
