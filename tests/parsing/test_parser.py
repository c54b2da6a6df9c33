import unicodedata

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from robertnlp_allennlp import Parser, Sentence, UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.inference.batching import Budget, plan_batches
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.inference.segmenter import ModelSegmenter

TEXT = "The ferry left the harbour at dawn. She washed and dried the cups."
INVISIBLE = regex.compile(r"[\p{Z}\p{Cc}\p{Default_Ignorable_Code_Point}]")


@pytest.fixture(scope="module", params=["tiny_archive", "tiny_export"])
def parser(request):
    return Parser.load(request.getfixturevalue(request.param))


@pytest.fixture(scope="module")
def gold(fixtures):
    return list(read_conllu(fixtures / "train.conllu"))


def conllu(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def test_raw_text_gives_the_graphs_that_the_model_learned(parser, gold, validate):
    parsed = parser("\n".join(sentence.text for sentence in gold))
    validate(conllu(parsed))
    scores = score(gold, parsed)
    assert scores["Words"].f1 > 99 and scores["Sentences"].f1 > 90
    assert scores["ELAS"].f1 > 95 and scores["Lemmas"].f1 > 95
    assert any(sentence.empty_nodes for sentence in parsed)
    assert any(sentence.multiword_tokens for sentence in parsed)
    assert all(0 <= edge.probability <= 1 for sentence in parsed for edge in sentence.edges)


def test_it_takes_a_text_words_or_texts(parser):
    first, second = (text + "." for text in TEXT[:-1].split(". "))
    assert [sentence.text for sentence in parser(TEXT)] == [first, second]
    assert [each.forms() for each in parser(["It", "costs", "10 000"])] == [
        ["It", "costs", "10 000"]
    ]
    for texts in ([first, "", second], iter([first, "", second])):
        assert [(each.document, each.text) for each in parser(texts)] == [(0, first), (2, second)]
    assert [len(text) for text in parser.parse_texts(["", TEXT, " ", first, ""])] == [0, 2, 0, 1, 0]
    assert parser("") == parser([]) == []
    with pytest.raises(UserError, match="word 2 is blank"):
        parser.parse_words(["a", " "])


AWKWARD = st.sampled_from(
    [*"\t\n\r\0\x07\x1c\x85\u00a0\u2028\u3000\u200b\u200d\u200f\ufeff\u0301\u0bcd\u212b\ud800 _#|="]
    + [
        "\n\n",
        "<s>",
        "<mask>",
        "# text = ",
        "1\tA\t_",
        "don't",
        "👩‍👩‍👧",
        "\u1100\u1161",
        "ﷺ",
        ". ",
    ]
)


@settings(max_examples=60)
@given(st.lists(AWKWARD | st.text(max_size=4) | st.just(TEXT), max_size=25).map("".join))
@example("We measured " + "methyl" * 500 + " today.")
@example("and after that " * 400)
def test_any_text_gives_valid_conllu_that_keeps_every_visible_character(parser, validate, text):
    def visible(string):
        string = regex.sub(r"\p{Cs}", "\ufffd", string)
        return unicodedata.normalize("NFC", INVISIBLE.sub("", unicodedata.normalize("NFC", string)))

    sentences = parser(text)
    tokens = [token for sentence in sentences for token in sentence.tokens()]
    assert visible("".join(token.form for token in tokens)) == visible(text)
    assert all(visible(text[token.start : token.end]) == visible(token.form) for token in tokens)
    if sentences:
        validate(conllu(sentences))
        assert conllu(parse_conllu(conllu(sentences))) == conllu(sentences)


def test_batch_neighbours_change_nothing(parser, gold, fixtures):
    sentences = [*gold[:8], *read_conllu(fixtures / "dev.conllu"), Sentence.from_forms(["x"] * 70)]
    model = parser.pipeline.scorer
    batch = [Unscored(sentence.forms(), "default") for sentence in sentences]
    together, segmenter = model.read(batch).edge_table()[0], ModelSegmenter(model, "default")
    for sentence, padded in zip(batch, together, strict=True):
        (alone,) = model.read([sentence]).edge_table()[0]
        assert abs(padded[: len(alone), : len(alone)] - alone).max() < 0.03
    passages = [TEXT, "Go.", gold[5].text]
    spans = [
        [token[:3] for tokens in each for token in tokens] for each in segmenter.segment(passages)
    ]
    for passage, expected in zip(passages, spans, strict=True):
        (alone,) = segmenter.segment([passage])
        assert [token[:3] for tokens in alone for token in tokens] == expected


def test_gold_annotation_has_no_effect_unless_it_is_kept(parser, fixtures):
    path = fixtures / "dev.conllu"
    gold, before = list(read_conllu(path)), conllu(read_conllu(path))
    assert list(parser.parse_sentences(gold)) == list(
        parser.parse_sentences(read_conllu(path, "words"))
    )
    kept = list(parser.parse_sentences(gold, keep_tags=True))
    assert [sentence.words for sentence in kept] == [sentence.words for sentence in gold]
    assert all(sentence.edges for sentence in kept) and conllu(gold) == before
    gold[0].words[0].head = 1
    with pytest.raises(UserError, match="dev.conllu, line 1: the HEAD column has a cycle"):
        list(parser.parse_sentences(gold, keep_tags=True))


def test_the_paper_preset_turns_the_additions_off(tiny_archive, gold, validate):
    def roots(sentence):
        return sum(edge.head == 0 for edge in sentence.edges)

    default = list(Parser.load(tiny_archive).parse_sentences(gold))
    paper = list(Parser.load(tiny_archive, settings={"preset": "paper"}).parse_sentences(gold))
    validate(conllu(paper))
    assert max(map(roots, default)) == 2 and set(map(roots, paper)) == {1}
    assert not any(each.empty_nodes or each.words[0].lemma or each.words[0].xpos for each in paper)


@given(st.lists(st.tuples(st.integers(1, 120), st.integers(0, 300)), max_size=60))
def test_batches_keep_to_their_budget(sizes):
    words, pieces = [count for count, _ in sizes], [count + more for count, more in sizes]
    batches = [batch.items for batch in plan_batches(pieces, words, Budget(500, 20_000, 400))]
    assert sorted(index for batch in batches for index in batch) == list(range(len(sizes)))
    for batch in (batch for batch in batches if len(batch) > 1):
        assert sum(pieces[index] for index in batch) <= 500
        assert len(batch) * max(words[index] for index in batch) ** 2 <= 20_000
        assert len(batch) * max(words[index] for index in batch) <= 400


def test_metadata_is_kept_where_it_is_valid_and_mended_where_not():
    ids = ["a", "a", None, "3", "6", None, "two words"]
    sentences = [Sentence.from_forms(["Hi", "!"]) for _ in ids]
    for sentence, name, text in zip(sentences, ids, ["Hi!", "Bye", "Hi  !"] * 3, strict=False):
        sentence.comments = [f"# sent_id = {name}"] * bool(name) + [f"# text = {text}"]
    mended = list(with_metadata(sentences))
    assert [each.sent_id for each in mended] == ["a", "a-2", "3", "3-4", "6", "6-6", "two_words"]
    assert [each.text for each in mended[:3]] == ["Hi!", "Hi !", "Hi  !"]
    assert [each.words[0].misc for each in mended[:3]] == ["SpaceAfter=No", None, None]
