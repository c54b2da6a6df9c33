"""Edges and words in plain English, for readers who don't know UD's labels."""

from robertnlp_allennlp.graphs.relations import PATH_SEPARATOR
from robertnlp_allennlp.graphs.sentence import ROOT, Edge, Sentence, Word

# What a dependent is to its head, by relation. A subtype that isn't here counts as its relation.
_RELATIONS = {
    "acl": "is the core of a clause that describes {}",
    "acl:relcl": "is the core of a relative clause about {}",
    "advcl": "is the core of a clause that gives a circumstance of {}",
    "advmod": "modifies {} as an adverb",
    "amod": "describes {}",
    "appos": "is another name for {}",
    "aux": "is an auxiliary of {}",
    "aux:pass": "makes {} passive",
    "case": "is the preposition or case marker of {}",
    "cc": "joins {} to what comes before",
    "cc:preconj": "opens the coordination that starts with {}",
    "ccomp": "is the core of a clause that is the object of {}",
    "clf": "is the classifier of {}",
    "compound": "forms a compound with {}",
    "compound:prt": "is the particle of {}",
    "conj": "is coordinated with {}",
    "cop": "links {} to its subject",
    "csubj": "is the core of a clause that is the subject of {}",
    "dep": "depends on {} in some unspecified way",
    "det": "is the determiner of {}",
    "discourse": "is an interjection or a filler beside {}",
    "dislocated": "is moved to the edge of the clause of {}",
    "expl": "fills a place beside {} without a meaning of its own",
    "fixed": "forms a fixed expression with {}",
    "flat": "continues the name or expression that starts with {}",
    "goeswith": "is a split-off part of the word {}",
    "iobj": "is the indirect object of {}",
    "list": "is an item in the list that starts with {}",
    "mark": "introduces the clause of {}",
    "nmod": "says more about {}",
    "nmod:poss": "is the possessor of {}",
    "nsubj": "is the subject of {}",
    "nsubj:pass": "is the subject of the passive {}",
    "nsubj:xsubj": "is the understood subject of {}",
    "nummod": "gives the number of {}",
    "obj": "is the object of {}",
    "obl": "gives a circumstance or a participant of {}",
    "obl:agent": "is the doer of the passive {}",
    "obl:tmod": "gives the time of {}",
    "orphan": "goes with {} in a clause whose verb is left out",
    "parataxis": "is the core of a clause that stands side by side with that of {}",
    "punct": "is punctuation that goes with {}",
    "ref": "refers to {}",
    "reparandum": "is a false start that {} corrects",
    "vocative": "is who is addressed in the clause of {}",
    "xcomp": "completes {}, and has no subject of its own",
}
_TAGS = {
    "ADJ": "an adjective",
    "ADP": "a preposition or postposition",
    "ADV": "an adverb",
    "AUX": "an auxiliary",
    "CCONJ": "a coordinating conjunction",
    "DET": "a determiner",
    "INTJ": "an interjection",
    "NOUN": "a noun",
    "NUM": "a number",
    "PART": "a particle",
    "PRON": "a pronoun",
    "PROPN": "a proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "a subordinating conjunction",
    "SYM": "a symbol",
    "VERB": "a verb",
    "X": "a word of no usual class",
}
_LEFT_OUT = "a left-out word"
_LONGEST_NAME = 40  # characters; a word is named again for each of its edges


class Wording:
    """The descriptions of one sentence's words and edges."""

    def __init__(self, sentence: Sentence) -> None:
        self._names = {node.id: _name(node) for node in sentence.nodes()}
        self._markers = {
            spelling.lower()
            for word in sentence.words
            if (word.deprel or "").startswith(("case", "mark", "cc", "fixed"))
            for spelling in (word.form, word.lemma or word.form)
        }

    def edge(self, edge: Edge) -> str:
        """Such as: “Ida” is the subject of “sold”. A path is told by its last step."""
        *path, label = edge.label.split(PATH_SEPARATOR)
        dependent = self._names[edge.dependent]
        if edge.head == ROOT and not path:
            return f"{dependent} is a main word of the sentence"
        head = _LEFT_OUT if path else self._names[edge.head]
        relation, *rest = label.split(":")
        known = (_RELATIONS.get(name) for name in (":".join([relation, *rest[:1]]), relation))
        words = f"{dependent} {next(filter(None, known), 'depends on {}').format(head)}"
        # Subtypes and cases look like markers, but no function word of the sentence spells them.
        markers = (part.split("_") for part in rest)
        marker = next((parts for parts in markers if self._markers.issuperset(parts)), None)
        return f"{words}, by way of “{' '.join(marker)}”" if marker else words

    def node(self, node: Word) -> str:
        """Such as: “sold” is a verb, a form of “sell”."""
        words = f"{self._names[node.id]} is {_TAGS.get(node.upos or '', 'a word')}"
        is_inflected = node.lemma and node.lemma.lower() != node.form.lower()
        return f"{words}, a form of “{node.lemma}”" if is_inflected else words


def _name(node: Word) -> str:
    form = node.form if len(node.form) <= _LONGEST_NAME else f"{node.form[:_LONGEST_NAME]}…"
    if isinstance(node.id, int):
        return f"“{form}”"
    return _LEFT_OUT if form == "_" else f"the left-out “{form}”"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun, such as `no errors`, `1 error` or `1,200 errors`."""
    noun = singular if number == 1 else plural or f"{singular}s"
    return f"{number:,} {noun}" if number else f"no {noun}"
