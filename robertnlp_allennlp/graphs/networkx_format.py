"""A sentence as a networkx graph."""

from dataclasses import fields

import networkx

from robertnlp_allennlp.graphs.sentence import ROOT, Sentence, Word


def sentence_to_networkx(sentence: Sentence) -> networkx.MultiDiGraph:
    graph = networkx.MultiDiGraph(text=sentence.text, sent_id=sentence.sent_id)
    graph.add_node(ROOT)
    for node in sentence.nodes():
        graph.add_node(node.id, **{item.name: getattr(node, item.name) for item in fields(Word)})
    for edge in sentence.edges:
        graph.add_edge(
            edge.head, edge.dependent, edge.label, label=edge.label, probability=edge.probability
        )
    return graph
