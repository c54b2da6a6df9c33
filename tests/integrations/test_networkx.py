import networkx

from robertnlp_allennlp import Edge, EmptyNodeId, Sentence
from robertnlp_allennlp.graphs.conllu_format import read_conllu


def test_the_graph_holds_what_the_deps_column_says(fixtures):
    path = fixtures / "train.conllu"
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    for block, sentence in zip(blocks, read_conllu(path), strict=True):
        rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        rows = [row for row in rows if "-" not in row[0]]
        graph = sentence.to_networkx()
        forms = {str(node): form for node, form in graph.nodes(data="form")}
        assert forms == {"0": None} | {row[0]: row[1] for row in rows}
        edges = {(f"{head}:{label}", str(end)) for head, end, label in graph.edges(data="label")}
        assert edges == {(item, row[0]) for row in rows for item in row[8].split("|")}
        assert networkx.descendants(graph, 0) == set(graph) - {0}
        assert graph.graph == {"text": sentence.text, "sent_id": sentence.sent_id}


def test_cycles_and_empty_nodes_are_there_for_networkx_to_find(fixtures):
    _, relative, gapped, *_ = (s.to_networkx() for s in read_conllu(fixtures / "dev.conllu"))
    cycles = networkx.simple_cycles(relative)
    assert [{relative.nodes[n]["form"] for n in cycle} for cycle in cycles] == [
        {"gardener", "sells"}
    ]
    assert networkx.shortest_path(gapped, 0, 6) == [0, 2, EmptyNodeId(5, 1), 6]


def test_parallel_edges_keep_their_labels_and_probabilities():
    sentence = Sentence.from_forms(["Go", "home"])
    sentence.edges = [Edge(0, 1, "root"), Edge(1, 2, "obj", 0.25), Edge(1, 2, "obl", 0.75)]
    between = sentence.to_networkx()[1][2]
    assert {label: data["probability"] for label, data in between.items()} == {
        "obj": 0.25,
        "obl": 0.75,
    }
