import unicodedata

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.sentence import Edge, EmptyNodeId, Sentence


def rows(*lines):
    return "".join(f"{line if line[0] == '#' else line.replace(' ', chr(9))}\n" for line in lines)


FIRST = rows(
    "# sent_id = 1",
    "1 Cafés café NOUN _ _ 2 nsubj 2:nsubj _",
    "2 close close VERB _ _ 0 root 0:root _",
)
SECOND = rows("# sent_id = 2", "1 Good good ADJ _ _ 0 root 0:root _")
CLEAN = f"{FIRST}\n{SECOND}\n"


def written(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


@pytest.fixture
def read(tmp_path):
    def read_text(text, layer="graph"):
        path = tmp_path / "in.conllu"
        path.write_bytes(text.encode())
        return list(read_conllu(path, layer))

    return read_text


@pytest.mark.parametrize("name", ["train", "dev"])
def test_fixtures_are_valid_and_come_back_unchanged(fixtures, validate, name):
    path = fixtures / f"{name}.conllu"
    validate(path.read_text(encoding="utf-8"))
    assert written(read_conllu(path)) == path.read_text(encoding="utf-8")


def test_the_conllu_library_reads_the_same_graphs(fixtures):
    def spell(node):
        return "".join(map(str, node)) if isinstance(node, tuple) else str(node)

    text = (fixtures / "train.conllu").read_text(encoding="utf-8")
    for ours, theirs in zip(parse_conllu(text), conllu.parse(text), strict=True):
        assert (ours.sent_id, ours.spelled_text()) == tuple(
            theirs.metadata[key] for key in ("sent_id", "text")
        )
        assert [(str(edge.head), str(edge.dependent), edge.label) for edge in ours.edges] == [
            (spell(head), spell(token["id"]), label)
            for token in theirs
            for label, head in token["deps"] or []
        ]


@pytest.mark.parametrize(
    "name", ["cs_fictree", "fr_sequoia", "lv_lvtb", "nl_lassysmall", "ta_ttb", "uk_iu"]
)
def test_treebanks_come_back_unchanged(ud_root, name):
    (path,) = ud_root.glob(f"UD_*/{name}-ud-dev.conllu")
    assert written(read_conllu(path)).split("\n") == path.read_text(encoding="utf-8").split("\n")


SAVED_DIFFERENTLY = {
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "extra blank lines": f"\n\n{FIRST}\n \n\t\n{SECOND}\n\n\n",
    "blank line after the comments": CLEAN.replace("= 1\n", "= 1\n\n"),
    "no final line end": CLEAN.rstrip(),
    "joined, with marks": f"\ufeff{FIRST}\n\ufeff{SECOND}\n",
    "joined without a blank line": FIRST + SECOND,
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "padded cells": CLEAN.replace("\t", " \t "),
    "empty cells": CLEAN.replace("\t_\t_\t", "\t\t\t"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("kind", SAVED_DIFFERENTLY)
def test_ways_of_saving_give_the_same_sentences(read, kind):
    assert read(SAVED_DIFFERENTLY[kind]) == parse_conllu(SAVED_DIFFERENTLY[kind]) == read(CLEAN)
    assert written(read(SAVED_DIFFERENTLY[kind])) == CLEAN


def test_odd_forms_stay_as_they_are(read):
    forms = ["#", "_", "5 000", "two  spaces", "\u200b", "<s>", "a|b=c", "a\u2028b", "\x85", '"']
    (sentence,) = read(Sentence.from_forms(forms).to_conllu())
    assert [word.form for word in sentence.words] == forms


def test_empty_nodes_at_the_start_and_inside_a_token(read):
    text = rows(
        "0.1 _ _ _ _ _ _ _ 0:root _",
        "1-2 It's _ _ _ _ _ _ _ _",
        "1 It it PRON _ _ 0 root 0.1:nsubj|0.1:obj _",
        "1.1 _ _ _ _ _ _ _ 0.1:conj _",
        "2 's be AUX _ _ 1 orphan 1.1:aux _",
    )
    (sentence,) = read(text)
    assert Edge(EmptyNodeId(0, 1), EmptyNodeId(1, 1), "conj") in sentence.edges
    assert sentence.to_conllu() == text + "\n"


def test_sentences_know_their_first_line():
    origins = [sentence.origin for sentence in parse_conllu("\n" + CLEAN, name="a")]
    assert origins == [Origin("a", 2), Origin("a", 6)]


def test_layers_that_are_not_read_are_not_checked(read):
    broken_graph = CLEAN.replace("2:nsubj", "9:nsubj")
    assert read(broken_graph, "tree") == read(CLEAN, "tree")
    words = read(broken_graph.replace("\t2\t", "\tx\t"), "words")[0]
    assert (words.words, words.edges) == (Sentence.from_forms(["Cafés", "close"]).words, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("3\tnow", "expected 10 columns separated by tabs, found 2"),
        ("3 now _ _ _ _ 2 dep _ _ _", "expected 10 columns separated by tabs, found 11"),
        ("x now _ _ _ _ 2 dep _ _", "'x' is not the id of a word"),
        ("4 now _ _ _ _ 2 dep _ _", "expected word 3, found word 4"),
        ("1 now _ _ _ _ 2 dep _ _", "is a blank line missing?"),
        ("3  _ _ _ _ 2 dep _ _", "the FORM column is empty"),
        ("3 now _ _ _ _ 9 dep _ _", "refers to 9, but the sentence has 3 words"),
        ("3 now _ _ _ _ -1 dep _ _", "'-1' is not the id of a word"),
        ("3 now _ _ _ _ 2.1 dep _ _", "HEAD must be a word or 0"),
        ("3 now _ _ _ _ 2 dep 9:dep _", "refers to 9"),
        ("3 now _ _ _ _ 2 dep 9.1:dep _", "refers to 9.1"),
        ("3 now _ _ _ _ 2 dep dep _", "expected HEAD:LABEL in DEPS"),
        ("1.1 _ _ _ _ _ _ _ 2:dep _", "the empty node 1.1 is repeated or out of place"),
        ("1-2 now _ _ _ _ _ _ _ _", "the multiword token 1-2 can't follow word 2"),
        ("3-4 now _ _ _ _ _ _ _ _", "refers to 4"),
        (f"3-{10**30} now _ _ _ _ _ _ _ _", "refers to 1000"),
        pytest.param(f"{'9' * 5000} now _ _ _ _ _ _ _ _", "is not the id", id="5,000 digits"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(read, line, cause):
    with pytest.raises(UserError, match="in.conllu, line 4: ") as error:
        read(FIRST + rows(line))
    assert cause in str(error.value)
    assert len(str(error.value)) < 300


def test_an_empty_node_without_a_line_is_reported(read, caplog):
    sentence = read(CLEAN.replace("2:nsubj", "1.1:nsubj"))[0]
    assert "in.conllu, line 2: the empty node 1.1 has no line" in caplog.text
    assert [node.id for node in sentence.empty_nodes] == [EmptyNodeId(1, 1)]


@settings(max_examples=300)
@given(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text("0123.-:|_#\t\n x", max_size=3))
def test_any_typo_is_refused_or_survives_writing(at, length, typo):
    try:
        sentences = parse_conllu(CLEAN[:at] + typo + CLEAN[at + length :])
    except UserError as error:
        assert str(error).startswith("<text>, line ")
    else:
        assert written(parse_conllu(written(sentences))) == written(sentences)
