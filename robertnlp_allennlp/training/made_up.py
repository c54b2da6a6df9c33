"""Sentences that are put together from a treebank's own phrases, to show two rare constructions.

In gapping, a second clause leaves out the verb: *Ana plays chess and her brother football*. With a
shared object, several verbs come before one object: *they plant and harvest rice*.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.sentence import NEW_PARAGRAPH, NO_SPACE_AFTER, ROOT, Sentence, Word
from robertnlp_allennlp.graphs.trees import tree_fault

_LONGEST_HOST, _LONGEST_PHRASE = 30, 4  # words
_NOMINAL = ("NOUN", "PROPN", "PRON")
_IN_A_PHRASE = ("amod", "case", "compound", "det", "flat", "nmod", "nummod")
_TRIES = 5  # for each sentence that is wanted


class _Phrase(NamedTuple):
    """Consecutive words, all but one of which have their head among them."""

    words: list[Word]
    head: Word

    @property
    def kind(self) -> tuple[str | None, ...]:
        """What two phrases agree in if one can stand in for the other."""
        cases = [each for each in (self.head.feats or "").split("|") if each.startswith("Case=")]
        markers = [word.lemma for word in self.words if word.deprel == "case"]
        return self.head.deprel, self.head.upos, *cases, *markers


class _Clause(NamedTuple):
    sentence: Sentence
    subject: _Phrase
    verb: Word
    complement: _Phrase


def make_up(sentences: Sequence[Sentence], count: int, seed: int = 0) -> list[Sentence]:
    """At most `count` new sentences with trees. Two of every three have gapping."""
    usable = [
        sentence
        for sentence in sentences
        if len(sentence.words) <= _LONGEST_HOST
        and not sentence.multiword_tokens
        and not tree_fault(sentence)
    ]
    words = [word for sentence in usable for word in sentence.words]
    conjunctions = Counter(word.form for word in words if word.deprel == "cc")
    comma = next((word for word in words if word.form == "," and word.deprel == "punct"), None)
    if not (count and conjunctions and comma):
        return []
    commonest = max(conjunctions, key=conjunctions.__getitem__)
    conjunction = next(word for word in words if word.form == commonest and word.deprel == "cc")
    maker = _Maker(conjunction, comma, Random(seed))
    shared = count // 3
    return [
        *islice(maker.gapped(usable, _TRIES * count), count - shared),
        *islice(maker.sharing(usable, _TRIES * count), shared),
    ]


class _Maker(NamedTuple):
    conjunction: Word
    comma: Word
    random: Random

    def gapped(self, sentences: Sequence[Sentence], tries: int) -> Iterator[Sentence]:
        """A main clause up to a complement, then another subject and another such complement."""
        hosts, subjects, complements = defaultdict(list), defaultdict(list), defaultdict(list)
        for clause in (clause for sentence in sentences for clause in _clauses(sentence)):
            subjects[clause.subject.kind].append(clause.subject)
            complements[clause.verb.lemma, clause.complement.kind].append(clause.complement)
            if clause.verb.head == ROOT and clause.sentence.words[-1].form == ".":
                hosts[clause.subject.head.upos].append(clause)
        choose = self.random.choice
        for _ in range(tries if hosts else 0):
            # Pronouns are the commonest subjects, but they seldom stand in contrast.
            sentence, subject, verb, complement = choose(choose([*hosts.values()]))
            other = choose(subjects[subject.kind])
            remnant = choose(complements[verb.lemma, complement.kind])
            if other.head.lemma == subject.head.lemma or remnant.words == complement.words:
                continue
            start = _place(subject.words[0]) * self.random.randrange(2)
            host = sentence.words[start : _place(complement.words[-1]) + 1]
            if all(word.head in {ROOT, *(each.id for each in host)} for word in host):
                draft = _Draft(host)
                parts = [[self.comma]] * self.random.randrange(2) + [[self.conjunction]]
                signs = [draft.add(part)[0] for part in parts]
                promoted = draft.add_phrase(other, draft.copy_of(verb), "conj")
                draft.add_phrase(self._perhaps_number(remnant), promoted, "orphan")
                draft.attach(signs, promoted)
                draft.attach(draft.add(sentence.words[-1:]), draft.copy_of(verb))
                yield draft.finish()

    def _perhaps_number(self, phrase: _Phrase) -> _Phrase:
        """The noun after a number may be left out too."""
        first = phrase.words[0]
        is_enough = first.deprel == "nummod" and self.random.randrange(3)
        return _Phrase([first], first) if is_enough else phrase

    def sharing(self, sentences: Sequence[Sentence], tries: int) -> Iterator[Sentence]:
        """After a verb, one or two more in the same form that take the same object elsewhere."""
        alike = defaultdict(list)
        for sentence in sentences:
            for verb, phrase in _complements(sentence):
                is_next = _place(phrase.words[0]) == _place(verb) + 1
                if is_next and phrase.head.deprel == "obj" and verb.deprel != "conj":
                    alike[phrase.head.lemma, verb.xpos, verb.feats].append((sentence, verb))
        groups = [own for own in alike.values() if len({verb.lemma for _, verb in own}) > 1]
        for _ in range(tries if groups else 0):
            group = self.random.choice(groups)
            (sentence, verb), *others = self.random.choices(group, k=self.random.choice([2, 3]))
            if len({verb.lemma, *(other.lemma for _, other in others)}) > len(others):
                draft = _Draft(sentence.words[: _place(verb) + 1])
                signs = [self.comma, self.conjunction][-len(others) :]
                for sign, (_, other) in zip(signs, others, strict=True):
                    added = draft.add([sign])
                    phrase = _Phrase([other], other)
                    draft.attach(added, draft.add_phrase(phrase, draft.copy_of(verb), "conj"))
                draft.extend_host(sentence.words[_place(verb) + 1 :])
                yield draft.finish()


class _Draft:
    """A new sentence in the making. Heads are kept as words until all of them have their places."""

    def __init__(self, host: Sequence[Word]) -> None:
        self._words: list[Word] = []
        self._copies: dict[object, Word] = {}  # of the host's words, by their old ids
        self._heads: list[tuple[Word, Word]] = []
        self.extend_host(host)

    def extend_host(self, words: Sequence[Word]) -> None:
        copies = [replace(word) for word in words]
        self._copies |= {word.id: word for word in copies}
        self._words += copies

    def copy_of(self, word: Word) -> Word:
        return self._copies[word.id]

    def add(self, words: Sequence[Word]) -> list[Word]:
        """Append copies of other words, spaced anew, and without the capital of a first word."""
        copies = [replace(word, misc=None) for word in words]
        if copies[0].id == 1 and copies[0].lemma and copies[0].lemma.islower():
            copies[0].form = copies[0].form.lower()
        self._words[-1].misc = NO_SPACE_AFTER if copies[0].upos == "PUNCT" else None
        self._words += copies
        return copies

    def add_phrase(self, phrase: _Phrase, head: Word, relation: str) -> Word:
        copies: dict[object, Word] = {word.id: word for word in self.add(phrase.words)}
        top = copies[phrase.head.id]
        top.deprel = relation
        self._heads += [
            (each, head if each is top else copies[each.head]) for each in copies.values()
        ]
        return top

    def attach(self, words: Sequence[Word], head: Word) -> None:
        self._heads += [(word, head) for word in words]

    def finish(self) -> Sentence:
        heads = [(word, self._copies[word.head]) for word in self._copies.values() if word.head]
        for number, word in enumerate(self._words, 1):
            word.id = number
        for word, head in heads + self._heads:
            word.head = _place(head) + 1
        first = self._words[0]
        first.form = first.form[:1].upper() + first.form[1:]
        return Sentence(self._words, comments=[NEW_PARAGRAPH])


def _place(word: Word) -> int:
    assert isinstance(word.id, int)
    return word.id - 1


def _phrase(sentence: Sentence, head: Word) -> _Phrase | None:
    """A nominal with the modifiers before it and the rest of its name, if that is short."""
    words, ids = [head], {head.id}
    for word in words:
        own = [each for each in sentence.words if each.head == word.id and each.id not in ids]
        words += [each for each in own if _place(each) < _place(head) or each.deprel == "flat"]
        ids.update(each.id for each in own)
    words.sort(key=_place)
    is_plain = all(w is head or base_relation(w.deprel or "") in _IN_A_PHRASE for w in words)
    is_whole = all(_place(b) == _place(a) + 1 for a, b in pairwise(words))
    is_question = any(name in (head.feats or "") for name in ("PronType=Rel", "PronType=Int"))
    fits = is_plain and is_whole and len(words) <= _LONGEST_PHRASE and not is_question
    return _Phrase(words, head) if fits else None


def _complements(sentence: Sentence) -> Iterator[tuple[Word, _Phrase]]:
    """Each verb with each short nominal after it that depends on it."""
    for word in sentence.words:
        if word.deprel in ("obj", "obl") and word.upos in _NOMINAL[:2] and word.head:
            verb = sentence.words[word.head - 1]
            is_after = verb.upos == "VERB" and _place(verb) < _place(word)
            if is_after and (phrase := _phrase(sentence, word)):
                yield verb, phrase


def _clauses(sentence: Sentence) -> Iterator[_Clause]:
    for verb, complement in _complements(sentence):
        for word in sentence.words[: _place(verb)]:
            is_subject = word.head == verb.id and word.deprel == "nsubj" and word.upos in _NOMINAL
            if is_subject and (subject := _phrase(sentence, word)):
                yield _Clause(sentence, subject, verb, complement)
