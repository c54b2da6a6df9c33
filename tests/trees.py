"""A short notation for the trees that tests are written in."""

from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word

_USUAL_TAGS = {
    **dict.fromkeys(["root", "xcomp", "ccomp", "acl", "advcl", "csubj"], "VERB"),
    "det": "DET",
    "case": "ADP",
    "mark": "SCONJ",
    "cc": "CCONJ",
    "punct": "PUNCT",
    "aux": "AUX",
    "cop": "AUX",
    "advmod": "ADV",
    "amod": "ADJ",
    "nummod": "NUM",
}


def tree(text: str) -> Sentence:
    """Words as `form<head:relation/UPOS/FEATS/lemma`, of which the last three may be left out.

    The head is named by its form, and the root has none. `#2` tells equal forms apart. A word
    without UPOS gets the usual one of its relation, or that of its first conjunct.
    """
    rows = [(*item.split("/"), "", "", "")[:4] for item in text.split()]
    numbers = {row[0].partition("<")[0]: number for number, row in enumerate(rows, 1)}
    words = []
    for number, (attachment, upos, feats, lemma) in enumerate(rows, 1):
        name, _, edge = attachment.partition("<")
        head, _, relation = (edge or ":root").partition(":")
        word = Word(number, name.partition("#")[0], lemma or None, None, None, feats or None)
        word.head, word.deprel = numbers[head] if head else ROOT, relation
        usual = words[word.head - 1].upos if relation == "conj" else "NOUN"
        word.upos = upos or _USUAL_TAGS.get(relation.partition(":")[0], usual)
        words.append(word)
    return Sentence(words)


def added_edges(sentence: Sentence) -> set[str]:
    """The edges that the tree lacks, as `dependent<head:label`. Empty nodes are `E1`, `E2`..."""
    names = {ROOT: "", **{word.id: word.form for word in sentence.words}}
    names |= {node.id: f"E{number}" for number, node in enumerate(sentence.empty_nodes, 1)}
    basic = {(word.head, word.id) for word in sentence.words}
    return {
        f"{names[edge.dependent]}<{names[edge.head]}:{edge.label}"
        for edge in sentence.edges
        if (edge.head, edge.dependent) not in basic
    }
