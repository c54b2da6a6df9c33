"""Search, tables and probabilities through the commands, and our JSON lines as their input."""

import csv
import io
import json
import tracemalloc

import pandas
import pytest

from robertnlp_allennlp import edges_frame, matches_frame, read_parsed, words_frame
from robertnlp_allennlp.commands.main import main
from robertnlp_allennlp.graphs.conllu_format import parse_conllu
from robertnlp_allennlp.graphs.json_format import json_line

WHO_DID_WHAT = "{upos:VERB}=verb >nsubj {}=who >obj {}=what"
REVIEWS = [
    {"id": "r-7", "stars": 4, "text": "We left.\r\nThe old sailor found a  map."},
    {"id": "r-8", "stars": 1, "text": "She washed and dried the cups."},
]


@pytest.fixture(scope="module", autouse=True)
def unchanged_process():
    """A command sets signal handlers and the collector's threshold, which tests would inherit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("robertnlp_allennlp.guard.prepare_process", lambda: None)
        yield


@pytest.fixture
def run(capfd, caplog):
    """The command in this process, which saves its start. It returns the output and messages."""

    def run(*arguments, status=0):
        caplog.clear()
        returned = main([*map(str, arguments)])
        output, errors = capfd.readouterr()
        assert returned == status, errors
        return output, errors + caplog.text

    return run


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    """A folder with the records, and with what `parse` makes of them in both formats."""
    folder = tmp_path_factory.mktemp("reviews")
    (folder / "raw.jsonl").write_text("".join(map(json_line, REVIEWS)))
    for name in ("parsed.jsonl", "parsed.conllu"):
        options = ["--probabilities", "--threads", "1", "-o", str(folder / name)]
        assert main(["parse", str(folder / "raw.jsonl"), *options]) == 0
    return folder


@pytest.fixture
def dev(fixtures):
    return fixtures / "dev.conllu"


@pytest.fixture
def dev_json(dev, tmp_path):
    path = tmp_path / "dev.jsonl"
    path.write_text("".join(json_line(each.to_json()) for each in read_parsed(dev)))
    return path


def rows(text, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def test_text_on_standard_input_becomes_a_table(robertnlp):
    options = ["--columns", "who,verb,what", "--threads", "1"]
    result = robertnlp("search", WHO_DID_WHAT, *options, stdin=REVIEWS[1]["text"])
    assert result.stdout == "who\tverb\twhat\nShe\twashed\tthe cups\nShe\tdried\tthe cups\n"


def test_a_match_has_its_document_offsets_and_lowest_probability(run, reviews):
    output, _ = run("search", WHO_DID_WHAT, reviews / "raw.jsonl", "--threads", 1)
    assert output == run("search", WHO_DID_WHAT, reviews / "parsed.jsonl")[0]
    first, *others = rows(output)
    assert [row["document_id"] for row in others] == ["r-8", "r-8"]
    assert (first["sent_id"], json.loads(first["fields"])) == ("r-7-2", {"stars": 4})
    assert (first["who"], first["what"]) == ("The old sailor", "a map")
    assert REVIEWS[0]["text"][int(first["what.start"]) : int(first["what.end"])] == "a  map"
    edges = list(read_parsed(reviews / "parsed.jsonl"))[1].edges
    lowest = min(edge.probability for edge in edges if edge.label in ("nsubj", "obj"))
    assert float(first["probability"]) == lowest


def test_conllu_with_probabilities_is_valid_and_gives_the_same_answers(run, reviews, validate):
    text = (reviews / "parsed.conllu").read_text()
    validate(text)
    assert "\tEdgeProb=2:nsubj:" in text
    search = ["search", WHO_DID_WHAT, "--columns", "document_id,fields.stars,who,what,probability"]
    output, _ = run(*search, reviews / "parsed.conllu")
    assert output == run(*search, reviews / "parsed.jsonl")[0] and len(rows(output)) == 3
    assert "EdgeProb" not in run("parse", reviews / "parsed.conllu", "--threads", 1)[0]


def test_a_probability_stays_with_its_own_edge_when_deps_is_edited():
    line = "1\tGo\t_\t_\t_\t_\t0\troot\t0:root|1:dep\tA=b|EdgeProb=0:root:{},1:obj:0.2|C=d\n"
    (sentence,) = parse_conllu(line.format(0.5))
    assert [edge.probability for edge in sentence.edges] == [0.5, None]
    assert sentence.words[0].misc == "A=b|C=d"
    with pytest.raises(ValueError, match="from 0 to 1"):
        parse_conllu(line.format("nan"))


def test_matches_as_json_lines_and_as_conllu(run, dev, tmp_path, validate):
    output, _ = run("search", "{#}=verb >obj=how {}=what", dev, "--output-format", "jsonl")
    match = json.loads(output)
    assert (match["anchor"], match["document_id"]) == ("5.1", "garden")
    assert match["nodes"]["what"]["phrase"] == "apples"
    assert match["relations"]["how"]["dependent"] == 6
    run("search", WHO_DID_WHAT, "-o", found := tmp_path / "found.conllu", dev)
    validate(found.read_text())
    assert [each.sent_id[-1] for each in read_parsed(found)] == [*"1236"]
    assert next(read_parsed(found)).comment("match_2") == "4 verb:4 who:3 what:6"
    assert run("search", WHO_DID_WHAT, found) == run("search", WHO_DID_WHAT, dev)


def test_a_bare_tree_is_searched_with_a_warning(run, tmp_path):
    (path := tmp_path / "tree.conllu").write_text(
        "1\tWe\twe\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tsang\tsing\tVERB\t_\t_\t0\troot\t_\t_\n"
        "3\tand\tand\tCCONJ\t_\t_\t4\tcc\t_\t_\n4\tleft\tleave\tVERB\t_\t_\t2\tconj\t_\t_\n"
    )
    search = ["search", "{} >nsubj {}", path, "--columns", "match", "--threads", 1]
    output, messages = run(*search)
    assert output.split() == ["match", "sang"] and "--keep-tags" in messages
    assert run(*search, "--keep-tags") == ("match\nsang\nleft\n", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{upos:VERB >obj {}"], "column 12"),
        (["{} : {} : {} : {} : {} : {}"], "dev.conllu, line 1"),
        (["{}=a", "--columns", "b"], "no column 'b'"),
        (["{}", "--columns", "text", "--output-format", "jsonl"], "for tsv and csv"),
    ],
)
def test_a_refused_search_says_why_and_writes_nothing(run, dev, tmp_path, arguments, message):
    _, messages = run("search", *arguments, dev, "-o", tmp_path / "out.tsv", status=1)
    assert message in messages and not list(tmp_path.iterdir())


def test_a_label_that_would_miss_is_pointed_out(run, dev):
    _, messages = run("search", "{} >obl {} | >nsubj ({} !>dobj {})", dev)
    assert "write /obl.*/" in messages and "calls it `obj`" in messages
    assert run("search", "{} >/obl/ {} | >obl:at {}", dev)[1] == ""


def test_a_table_is_not_written_under_the_name_of_another_format(run, dev, tmp_path):
    for command in (["table", "words"], ["search", "{}"]):
        _, messages = run(*command, dev, "-o", tmp_path / "out.xlsx", status=1)
        assert "end the name in .csv" in messages and not list(tmp_path.iterdir())


def test_memory_does_not_grow_with_the_input(run, dev, tmp_path):
    def peak(copies):
        (path := tmp_path / "copies.conllu").write_text(dev.read_text() * copies)
        tracemalloc.start()
        try:
            run("search", WHO_DID_WHAT, path, "-o", tmp_path / "out.tsv")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports and caches
    assert peak(250) < peak(50) + 400_000  # keeping the added sentences would take megabytes


def test_an_edge_row_has_both_ends(run, reviews):
    table = rows(run("table", "edges", reviews / "parsed.jsonl")[0], ",")
    row = next(row for row in table if row["label"] == "obj")
    ends = [row[f"{end}_{key}"] for end in ("head", "dependent") for key in ("form", "lemma")]
    assert ends == ["found", "find", "map", "map"]
    texts = {review["id"]: review["text"] for review in REVIEWS}
    for row in table:
        for end in ("dependent",) if row["head"] == "0" else ("head", "dependent"):
            start, stop = int(row[f"{end}_start"]), int(row[f"{end}_end"])
            assert texts[row["document_id"]][start:stop] == row[f"{end}_form"]


def test_frames_hold_what_the_commands_write(run, dev):
    sentences = list(read_parsed(dev))
    words, edges = words_frame(sentences), edges_frame(sentences)
    for frame, command in [
        (words, ["table", "words"]),
        (edges, ["table", "edges"]),
        (matches_frame(WHO_DID_WHAT, sentences), ["search", WHO_DID_WHAT]),
    ]:
        output, _ = run(*command, dev, "--verbatim", "--output-format", "csv")
        assert output == frame.to_csv(index=False, lineterminator="\n")
    assert len(words) == sum(len(each.nodes()) for each in sentences)
    joined = edges.merge(words, left_on=["sent_id", "dependent"], right_on=["sent_id", "id"])
    assert len(joined) == 58 and (joined.form == joined.dependent_form).all()
    pandas.testing.assert_index_equal(edges_frame([]).columns, edges.columns)


def test_text_in_a_cell_stays_text_in_a_spreadsheet(run, tmp_path):
    formulas = ["=1+1", "+A1", "-2", "@SUM(A1)", " =1", "\t1", "＝1"]
    rewritten = ["007", "1/2", "3.10", "1e5", "12:30", "SEPT2", "TRUE", "50%", "1" * 16]
    plain = ["12", "May", "a,b", 'say "no"', "two\rlines\n", "'s", "Zoë"]
    record = {"sent_id": "1", "words": [{"id": 1, "form": "=A1", "head": 0}], "edges": []}
    cells = formulas + rewritten + plain
    record["fields"] = {str(number): cell for number, cell in enumerate(cells)}
    (path := tmp_path / "cells.jsonl").write_text(json_line(record))
    columns = ",".join(["form", *(f"fields.{key}" for key in record["fields"])])

    def written(name, *options):
        run("table", "words", path, "--columns", columns, "-o", tmp_path / name, *options)
        text = (tmp_path / name).read_bytes().decode()
        (row,) = rows(text, "," if name.endswith("csv") else "\t")
        return text.startswith("\ufeff"), list(row.values())

    guarded = [f"'{cell}" for cell in ["=A1", *formulas]]
    assert written("a.csv") == (True, guarded + [f"'{cell}" for cell in rewritten] + plain)
    assert written("a.tsv") == (False, guarded + rewritten + plain)
    assert written("b.csv", "--verbatim") == (False, ["=A1", *cells])


def test_commands_read_json_lines_as_they_read_conllu(run, dev, dev_json):
    assert list(read_parsed(dev_json)) == list(read_parsed(dev))
    for command in (
        ["search", WHO_DID_WHAT],
        ["table", "edges"],
        ["score", dev],
        ["enhance"],
        ["roundtrip", "--train", dev],
        ["parse", "--keep-tags", "--threads", 1],
    ):
        assert run(*command, dev_json)[0] == run(*command, dev)[0] != ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"words": []}, "from 1 to"),
        ({"words": [{"id": 1, "form": 5}]}, "not a parsed sentence"),
        ({"words": [{"id": 2, "form": "a"}]}, "expected word 1"),
        ({"edges": [{"head": 99, "dependent": 1, "label": "obj"}]}, "sentence lacks"),
        ({"edges": [{"head": 0, "dependent": 1, "label": "a\tb"}]}, "holds the character"),
        ({"edges": [{"head": 0, "dependent": 1, "label": "a", "probability": 2}]}, "between 0"),
        ({"comments": ["no mark"]}, "starts with #"),
    ],
)
def test_a_broken_json_line_is_named(run, dev_json, change, cause):
    first, second, *_ = dev_json.read_text().splitlines(keepends=True)
    dev_json.write_text(first + json_line(json.loads(second) | change))
    _, messages = run("search", "{}", dev_json, status=1)
    assert "dev.jsonl, line 2" in messages and cause in messages
