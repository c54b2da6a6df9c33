import pickle
import re
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from robertnlp_allennlp import Parser, UserError
from robertnlp_allennlp.graphs.empty_nodes import collapse

# Importing the entry point registers the factory, also where the package isn't installed.
from robertnlp_allennlp.integrations.spacy_component import make_component  # noqa: F401
from robertnlp_allennlp.parsing.pipeline import Pipeline

TEXTS = ["Mira and Tom carried the boxes. We don't sell maps.", "", " \n ", "Is the water cold?"]


@pytest.fixture(scope="module")
def parser(tiny_export):
    return Parser.load(tiny_export, threads=1)


@pytest.fixture(scope="module")
def nlp(tiny_export):
    nlp = spacy.blank("en")
    nlp.add_pipe("robertnlp", config={"model": str(tiny_export), "threads": 1})
    return nlp


def plain(edges):
    return [(-1 if e.head is None else e.head.i, e.dependent.i, e.label) for e in edges]


def test_edges_are_the_parsers_on_the_docs_own_tokens_and_sentences(nlp, parser, validate):
    words = [
        "\n",
        "New York",
        "slept",
        ".",
        "We",
        " ",
        "left",
        "\n\n",
        "\t",
        "cafe\u0301",
        "closed",
    ]
    starts = [number in (0, 6, 7, 9) for number in range(len(words))]
    doc = Doc(nlp.vocab, words, sent_starts=starts)
    expected = []
    for indices in ([1, 2, 3, 4], [6], [9, 10]):
        own = [-1, *indices]
        edges = collapse(parser.parse_words([words[index] for index in indices]))
        expected += [(own[edge.head], own[edge.dependent], edge.label) for edge in edges]
    doc = nlp(doc)
    assert sorted(plain(doc._.enhanced_edges)) == sorted(expected)
    assert all(0 <= edge.probability <= 1 for edge in doc._.enhanced_edges)
    for token in doc:
        assert set(plain(token._.enhanced_heads)) == {e for e in expected if e[1] == token.i}
        assert set(plain(token._.enhanced_dependents)) == {e for e in expected if e[0] == token.i}
    assert [token.is_sent_start for token in doc] == starts
    validate("".join(sentence.to_conllu() for sentence in doc._.enhanced_sentences))


def test_a_doc_without_boundaries_is_split_by_the_model(nlp, parser):
    text = "Mira and Tom carried the boxes. The ferry left.\n\nA quiet evening"
    doc = nlp(text)
    sentences = doc._.enhanced_sentences
    assert [sentence.text for sentence in sentences] == [s.text for s in parser.segment([text])]
    assert len(sentences) > 1
    assert [each.text.strip() for each in doc.sents] == [each.text for each in sentences]
    assert [text[word.start : word.end] for sentence in sentences for word in sentence.words] == [
        token.text for token in doc if not token.is_space
    ]


def test_pipe_parses_a_batch_in_one_call(nlp, monkeypatch):
    expected = [plain(nlp(text)._.enhanced_edges) for text in TEXTS]
    assert expected[0] and expected[1] == expected[2] == []
    calls, parse = [], Pipeline.parse
    monkeypatch.setattr(
        Pipeline, "parse", lambda *given, **named: calls.append(parse(*given, **named))
    )
    docs = nlp.pipe(TEXTS * 4, batch_size=8)
    assert [plain(doc._.enhanced_edges) for doc in docs] == expected * 4
    assert len(calls) == 2


def test_a_sentence_that_is_too_long_has_no_edges_and_is_named(nlp):
    starts = [True] + [False] * 999 + [True]
    with pytest.warns(UserWarning, match="1000 words"):
        doc = nlp(Doc(nlp.vocab, ["a"] * 1001, sent_starts=starts))
    assert plain(doc._.enhanced_edges) == [(-1, 1000, "root")]


def test_a_foreign_doc_stops_no_other_and_goes_to_the_error_handler():
    nlp, texts = spacy.blank("en"), ["We left.", "Der Hund schläft im Garten.", "They stayed."]
    nlp.add_pipe("robertnlp")
    with pytest.warns(UserWarning, match="Der Hund.*covers German"):
        docs = list(nlp.pipe(texts))
    assert [(bool(doc._.enhanced_edges), len(doc._.enhanced_problems)) for doc in docs] == [
        (True, 0),
        (False, 1),
        (True, 0),
    ]
    with pytest.raises(ValueError, match="covers German"):
        nlp(texts[1])
    handled = []
    nlp.set_error_handler(
        lambda name, _, docs, error: handled.append((name, docs[0].text, error.language))
    )
    assert [doc.text for doc in nlp.pipe(texts)] == texts[::2]
    assert handled == [("robertnlp", texts[1], "de")]


def test_empty_nodes_are_paths_on_tokens_and_survive_serialization(nlp, gapped):
    doc, sentence = gapped
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    for copy in (
        doc.copy(),
        pickle.loads(pickle.dumps(doc)),
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab),
    ):
        assert copy._.enhanced_sentences == [sentence]
        assert plain(copy[4]._.enhanced_heads) == [(1, 4, "conj:and>nsubj")]


def test_edges_follow_merged_tokens(gapped):
    doc, _ = gapped
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert plain(doc[0]._.enhanced_heads) == [(-1, 0, "root")]
    assert plain(doc[1]._.enhanced_heads) == [(0, 1, "obj")]


def test_a_doc_without_graphs_of_its_own_says_so(nlp, gapped):
    for doc in (nlp.make_doc("Tom"), gapped[0][2:].as_doc(copy_user_data=True)):
        with pytest.raises(UserError, match="no enhanced graphs"):
            _ = doc._.enhanced_edges


def test_a_saved_pipeline_loads_through_the_entry_point_and_runs_in_two_processes(
    nlp, fixtures, tmp_path
):
    nlp.to_disk(tmp_path / "saved")
    # The package's entry points, as an installer would record them.
    [entry] = re.findall(
        r"robertnlp = \S+:make_component", (fixtures.parent / "setup.cfg").read_text()
    )
    (info := tmp_path / "entry-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: entry\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[spacy_factories]\n{entry}\n")
    script = f"""
import sys
sys.path.append({str(tmp_path)!r})
import spacy
spacy.blank("en")
assert "robertnlp_allennlp.parsing.parser" not in sys.modules
nlp = spacy.load({str(tmp_path / "saved")!r})
for doc in nlp.pipe({TEXTS!r}, n_process=2, batch_size=1):
    print([edge.label for edge in doc._.enhanced_edges])
"""
    result = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        cwd=fixtures.parent,
        timeout=120,
    )
    expected = [str([edge.label for edge in nlp(text)._.enhanced_edges]) for text in TEXTS]
    assert result.stdout.splitlines() == expected, result.stderr
