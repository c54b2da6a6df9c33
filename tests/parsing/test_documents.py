"""Users' records from Python: their ids and fields, odd arguments, and other processes."""

import json
import multiprocessing
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Document, Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.metadata import SentenceIds
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.parsing.loading import LoadOptions
from robertnlp_allennlp.parsing.pipeline import Pipeline
from robertnlp_allennlp.parsing.routing import Router

TEXT = "The ferry left the harbour at dawn. She washed and dried the cups."


@pytest.fixture(scope="module")
def parser(tiny_export):
    return Parser.load(tiny_export)


def test_results_can_be_joined_to_their_records(parser, validate):
    fields = {"stars": 5, "note": "two\nlines", "tags": ["a"], "a=b": "e\u0301\ud800"}
    records = [
        {"ID": "shop/r 1", "Text": TEXT} | fields,
        {"id": 2, "text": None},
        Document("Take honey.", id=3),
        {"id": 3, "words": ["We", "left"]},
    ]
    results = list(parser.parse_documents(records))
    assert [(each.id, len(each.sentences)) for each in results] == [
        ("shop/r 1", 2),
        (2, 0),
        (3, 1),
        (3, 1),
    ]
    sentences = [sentence for result in results for sentence in result.sentences]
    assert [each.sent_id for each in sentences] == ["shop_r_1-1", "shop_r_1-2", "3-1", "3-2"]
    assert [each.document for each in sentences] == [0, 0, 2, 3]
    assert results[0].fields == sentences[1].fields == sentences[1].to_json()["fields"] == fields
    assert sentences[0].comment("newdoc id") == sentences[1].document_id == "shop/r 1"
    assert sentences[0].comment("meta::note") == "two lines"
    validate("".join(sentence.to_conllu() for sentence in sentences))
    assert records[2].sentences == ()


def test_the_command_writes_ids_and_fields_and_reads_its_own_lines(robertnlp, tiny_export):
    records = [{"id": "r1", "model": "mine", "text": TEXT}, {"id": "r2", "text": ""}]
    command = ["parse", "--model", tiny_export, "--output-format", "jsonl"]
    printed = robertnlp(*command, stdin="\n".join(map(json.dumps, records))).stdout
    for text in (printed, robertnlp(*command, stdin=printed).stdout):
        lines = [json.loads(line) for line in text.splitlines()]
        assert [(each["document_id"], each["fields"], each["sent_id"]) for each in lines] == [
            ("r1", {"model": "mine"}, "r1-1"),
            ("r1", {"model": "mine"}, "r1-2"),
        ]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "1", "2", "a-1", "a-2", "a-2-2"]),
            st.sampled_from([None, "a", "a-2", 1]),
        )
    )
)
def test_no_two_sentences_get_one_id(pairs):
    ids = SentenceIds()
    assert len({ids.assign(*pair) for pair in pairs}) == len(pairs)


def test_one_string_is_one_text(parser):
    assert [len(sentences) for sentences in parser.parse_texts(TEXT)] == [2]
    assert len(list(parser.segment(TEXT))) == 2


@pytest.mark.parametrize("items", [["Thanks!", "Great.", "We left today."], ["Thanks!", "Great."]])
def test_a_list_that_may_be_words_or_texts_is_refused(parser, items):
    with pytest.raises(UserError, match="`parse_words` or `parse_texts`"):
        parser(items)


@pytest.mark.parametrize("item", [None, float("nan"), b"We left.", 7, ["We", "left"]])
def test_an_item_that_is_no_string_is_named_by_its_index(parser, item):
    items = ["We left.", item]
    for call in (parser, parser.parse_texts, parser.segment, parser.parse_words):
        for source in (items, iter(items)):
            with pytest.raises(UserError, match="at index 1 is"):
                list(call(source))


@pytest.mark.parametrize("source", [None, b"We left.", {"text": "We left."}, 7])
def test_what_holds_no_texts_is_refused(parser, source):
    with pytest.raises(UserError, match="expected texts, and found"):
        parser(source)


@pytest.mark.parametrize(
    ("model", "method"),
    [("tiny_export", "fork"), ("tiny_archive", "fork"), ("tiny_export", "spawn")],
)
def test_a_used_parser_works_in_other_processes(model, method, request, tmp_path, monkeypatch):
    path = request.getfixturevalue(model)
    monkeypatch.chdir(path.parent)
    parser = Parser.load(path.name, threads=2, settings={"morphology": False})
    monkeypatch.chdir(tmp_path)
    texts = [" ".join([TEXT] * count) for count in (60, 1, 2)]
    try:
        expected = [parser(text) for text in texts]
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert pool.map_async(parser, texts).get(120) == expected
    finally:
        if model == "tiny_archive":
            torch.set_num_threads(1)
    assert pickle.loads(pickle.dumps(parser))(TEXT) == expected[1]


def test_relations_are_named_for_the_heads_that_the_tree_has(parser, fixtures):
    """The tiny model is unsure of these, so its likeliest heads often form no tree."""
    repaired = 0
    parser = Parser(Router(Pipeline(parser.pipeline.scorer, {"preset": "paper"}), LoadOptions()))
    scorer = parser.pipeline.scorer
    for gold in read_conllu(fixtures / "train.conllu"):
        forms = gold.forms()[::-1]
        words, reading = parser.parse_words(forms).words, scorer.read([Unscored(forms, "default")])
        heads = np.array([word.head for word in words])
        repaired += (heads != reading.trees[0].arcs[:, 1:].argmax(0)).sum()
        best = reading.relations(0, heads, np.arange(1, len(forms) + 1)).argmax(1)
        expected = [scorer.inventory.relations[index] for index in best]
        assert all(w.deprel == name or not w.head for w, name in zip(words, expected, strict=True))
    assert repaired > 5


CONLL_X = """\
1\tFerries\tferry\tNNS\tNNS\tpl|3\t2\tNSUBJ\t2\tSBJ
2\tleft\tleave\tV\tVBD\tTense=Past|Mood=Ind\t0\tROOT\t0\tROOT
"""


def test_a_conll_x_tree_is_kept_as_valid_conllu_or_refused(robertnlp, tiny_export, validate):
    command = ["parse", "--keep-tags", "--model", tiny_export]
    output = robertnlp(*command, stdin=CONLL_X).stdout
    validate(output)
    first, second = parse_conllu(output)[0].words
    assert (first.xpos, first.deprel, first.misc) == ("NNS", "nsubj", "SBJ|OrigFeats=pl,3")
    assert (second.xpos, second.feats, second.misc) == (
        "VBD",
        "Mood=Ind|Tense=Past",
        "ROOT|OrigUPOS=V",
    )
    refused = robertnlp(*command, stdin=CONLL_X.replace("NSUBJ", "SBJ"), check=False)
    assert refused.returncode == 1 and "line 1: word 1 has the relation 'SBJ'" in refused.stderr


def test_a_text_comment_that_must_change_is_kept_and_named(robertnlp, tiny_export, validate):
    result = robertnlp("parse", "--model", tiny_export, stdin="# text = Boats left\n" + CONLL_X)
    validate(result.stdout)
    assert parse_conllu(result.stdout)[0].comment("text_orig") == "Boats left"
    assert "line 1: `# text` disagrees" in result.stderr
