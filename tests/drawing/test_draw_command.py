import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from robertnlp_allennlp import Edge, Sentence
from robertnlp_allennlp.drawing.comparison import compare
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.scoring import score

DOCS = Path(__file__).parents[2] / "docs"


def marked(svg, kind):
    """The last line of the title of each edge of a kind."""
    edges = (e for e in ElementTree.fromstring(svg).iter() if e.get("class") == f"edge {kind}")
    return [edge[0].text.splitlines()[-1] for edge in edges]


def captions(svg):
    return [e.text for e in ElementTree.fromstring(svg).iter() if e.get("class") == "note"]


def test_the_picture_in_the_docs_is_what_the_command_draws(robertnlp):
    [example] = re.findall(r"```conllu\n(.*?)```", (DOCS / "drawing.md").read_text("utf-8"), re.S)
    assert robertnlp("draw", stdin=example).stdout == (DOCS / "graph.svg").read_text("utf-8")


def test_sentences_can_be_chosen(robertnlp, fixtures):
    def ids(*options):
        return re.findall(r"dev-\d", robertnlp("draw", fixtures / "dev.conllu", *options).stdout)

    assert ids("--first", 2) == ["dev-1", "dev-2"]
    assert ids("--id", "dev-5", "--id", "dev-3") == ["dev-3", "dev-5"]


def test_gold_marks_wrong_and_missing_edges(robertnlp, fixtures):
    gold = fixtures / "dev.conllu"
    system = gold.read_text().replace("|4:nsubj\t", "\t").replace("5.1:obj", "5.1:iobj")
    svg = robertnlp("draw", "--gold", gold, "--only-errors", stdin=system).stdout
    assert re.findall(r"dev-\d", svg) == ["dev-1", "dev-3"]
    assert marked(svg, "wrong") == ["wrong: conj:and>iobj from 2 to 6"]
    assert marked(svg, "missing") == [
        "missing: nsubj from 4 to 3",
        "missing: conj:and>obj from 2 to 6",
    ]


def test_captions_count_the_errors_and_name_the_gold_sentences(robertnlp, tmp_path):
    def named(name, forms, *edges):
        return f"# sent_id = {name}\n{graph(forms, (0, 1, 'root'), *edges).to_conllu()}"

    gold = named("a", "Sit") + named("b", "Stay") + named("c", "Go on", (1, 2, "advmod"))
    (tmp_path / "gold.conllu").write_text(gold + named("d", "Stop"))
    system = named(1, "Sit Stay", (1, 2, "dep")) + named(2, "Go") + named(3, "on")

    def draw(text, *options):
        arguments = ("draw", "--gold", "gold.conllu", *options)
        return captions(robertnlp(*arguments, stdin=text + named("d", "Stop"), cwd=tmp_path).stdout)

    assert draw(system) == [
        "1 · 2 errors: 1 wrong, 1 missing · gold: a, b",
        "2 · no errors · gold: c",
        "3 · 2 errors: 1 wrong, 1 missing · gold: c",
        "missing: advmod from “Go” to “on”",
        "d · no errors",
    ]
    assert draw(system, "--id", "b") == ["1 · 2 errors: 1 wrong, 1 missing · gold: a, b"]
    assert draw(gold, "--only-errors") == ["No sentence has an error."]


def graph(forms, *edges):
    sentence = Sentence.from_forms(forms.split())
    sentence.edges = [Edge(*edge) for edge in edges]
    return sentence


def test_a_missing_edge_that_no_arc_can_show_is_a_note():
    gold = graph("Sit down now", (0, 1, "root"), (1, 2, "advmod"), (1, 3, "advmod"))
    system = [graph("Sit do wn", (0, 1, "root"), (1, 2, "dep")), graph("now", (0, 1, "root"))]
    first, second = compare([gold], system)
    assert [arc.kind for arc in first.arcs + second.arcs] == ["basic", "wrong", "wrong"]
    assert first.notes == ["missing: advmod from “Sit” to “down”"]
    assert second.notes == ["missing: advmod from “Sit” to “now”"]


@pytest.mark.parametrize("seed", range(5))
def test_the_marks_are_the_errors_that_elas_counts(fixtures, seed):
    chance = random.Random(seed)
    gold = list(read_conllu(fixtures / "train.conllu"))
    system = parse_conllu("".join(sentence.to_conllu() for sentence in gold))
    for sentence in system:
        chance.choice(sentence.edges).label = "dep"
        sentence.edges.remove(chance.choice(sentence.edges))
    tokens = [token.form for sentence in system[-4:] for token in sentence.tokens()]
    system[-4:] = [graph(" ".join(tokens), (0, 1, "root"), (1, 2, "dep"))]
    diagrams = list(compare(gold, system))
    kinds = [arc.kind for diagram in diagrams for arc in diagram.arcs]
    counts = score(gold, system)["ELAS"]
    assert kinds.count("wrong") == counts.system - counts.correct
    notes = sum(len(diagram.notes) for diagram in diagrams)
    assert kinds.count("missing") + notes == counts.gold - counts.correct


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "a.png"], "can't write .png"),
        (["-o", "a.html", "--id", "none"], "no sentence has the id 'none'"),
        (["-o", "in.conllu", "--format", "svg"], "would replace an input"),
        (["--only-errors"], "needs --gold"),
        (["--only-matches"], "needs --pattern"),
        (["-o", "a.html", "--pattern", "{} >obj"], "the pattern, column 8"),
        (["-o", "a.html", "--doubtful-first"], "in.conllu: no edge has a probability"),
        (["--gold", "other.conllu"], "in.conllu, line 1: the texts differ"),
        (["--gold", "bare.conllu"], "bare.conllu, line 1: the gold sentence has no graph"),
    ],
)
def test_mistakes_get_one_line_and_leave_no_file(robertnlp, tmp_path, options, cause):
    inputs = {
        "in.conllu": graph("Go", (0, 1, "root")),
        "other.conllu": graph("No", (0, 1, "root")),
        "bare.conllu": graph("Go"),
    }
    for name, sentence in inputs.items():
        (tmp_path / name).write_text(sentence.to_conllu())
    result = robertnlp("draw", "in.conllu", *options, check=False, cwd=tmp_path)
    assert result.returncode == 1 and cause in result.stderr and result.stderr.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} == set(inputs)
