"""Whether words form a basic tree."""

from robertnlp_allennlp.graphs.sentence import ROOT, Sentence


def is_tree(heads: list[int]) -> bool:
    """Whether the words' heads lead from each word to the root, which has one dependent."""
    if heads.count(ROOT) != 1:
        return False
    heads = [ROOT, *heads]
    first_visitor = [0] * len(heads)
    for start in range(1, len(heads)):
        node = start
        while node != ROOT and not first_visitor[node]:
            first_visitor[node] = start
            node = heads[node]
        if first_visitor[node] == start:
            return False
    return True


def tree_fault(sentence: Sentence) -> str | None:
    """Why the sentence's HEAD and DEPREL columns are not a basic tree, or None if they are one."""
    heads = []
    for word in sentence.words:
        if word.head is None or not word.deprel:
            return f"word {word.id} has no {'HEAD' if word.head is None else 'DEPREL'}"
        if not ROOT <= word.head <= len(sentence.words):
            return f"the HEAD of word {word.id} is not a word of the sentence"
        heads.append(word.head)
    return None if is_tree(heads) else "the HEAD column has a cycle, or not exactly one root"
