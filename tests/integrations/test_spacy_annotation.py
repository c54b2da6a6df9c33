"""What the component fills in and finds, on plain sentences and the built-in model."""

import pytest
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin

from robertnlp_allennlp import Pattern, UnparsedWarning, edges_frame
from robertnlp_allennlp.integrations.spacy_component import make_component  # noqa: F401

TEXT = "\n She washed  the cups.\n\nThe old sailor found a map."
WHO_DID_WHAT = "{upos:VERB}=verb >nsubj {}=who >obj {}=what"


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("robertnlp", config={"threads": 1})
    return nlp


def reloaded(doc):
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    return copy


def test_a_blank_pipeline_gets_tags_lemmas_features_a_tree_and_sentences(nlp):
    for doc in (parsed := nlp(TEXT), reloaded(parsed)):
        assert [each.text for each in doc.sents] == [TEXT[:25], TEXT[25:]]
        assert [(each.root.text, each.root.dep_) for each in doc.sents] == [
            ("washed", "ROOT"),
            ("found", "ROOT"),
        ]
        cups = doc[5]
        assert (cups.lemma_, cups.pos_, cups.tag_) == ("cup", "NOUN", "NNS")
        assert (str(cups.morph), cups.dep_, cups.head.text) == ("Number=Plur", "obj", "washed")
        spaces = [(token.pos_, token.head.text) for token in doc if token.is_space]
        assert spaces == [("SPACE", "She"), ("SPACE", "washed"), ("SPACE", ".")]


def test_the_dependency_matcher_works(nlp):
    matcher, doc = DependencyMatcher(nlp.vocab), nlp(TEXT)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB", "LEMMA": "find"}}
    who = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "who", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("finder", [[verb, who]])
    assert [[doc[at].text for at in own] for _, own in matcher(doc)] == [["found", "sailor"]]


def test_what_was_set_before_stays(nlp):
    words, heads, deps = ["She", "washed", "cups"], [2, 2, 2], ["a", "b", "ROOT"]
    doc = Doc(nlp.vocab, words, heads=heads, deps=deps)
    doc[0].pos_, doc[1].lemma_, doc[1].tag_ = "X", "launder", "V"
    doc[2].set_morph("")
    doc = nlp(doc)
    assert [(token.head.i, token.dep_) for token in doc] == list(zip(heads, deps, strict=True))
    assert [token.pos_ for token in doc] == ["X", "VERB", "NOUN"]
    assert [token.lemma_ for token in doc] == ["she", "launder", "cup"]
    assert [token.tag_ for token in doc] == ["PRP", "V", "NNS"]
    assert [bool(len(token.morph)) for token in doc] == [True, True, False]


def test_given_sentences_stay_even_where_they_get_no_tree(nlp):
    parts = [["We", "left", ".", "It", "rained"], ["\n", " "], ["a"] * 1000, ["\n", "Go", "home"]]
    words = [word for part in parts for word in part]
    starts = [at == 0 for part in parts for at in range(len(part))]
    with pytest.warns(UnparsedWarning):
        parsed = nlp(Doc(nlp.vocab, words, sent_starts=starts))
    for doc in (parsed, reloaded(parsed)):
        assert [[token.text for token in each] for each in doc.sents] == parts
        assert [token.text for token in doc if token.dep_ == "ROOT"] == ["left", "Go"]
        assert not any(token.pos for token in doc if token.text == "a")


def test_every_doc_has_sentences_but_one_that_is_not_parsed_has_no_tree(nlp):
    with pytest.warns(UnparsedWarning):
        docs = list(nlp.pipe(["", " \n ", "Der Hund schläft im Garten.", "Hello"]))
    assert [len(list(doc.sents)) for doc in docs] == [0, 1, 1, 1]
    assert [token.text for doc in docs for token in doc if token.dep] == ["Hello"]


def test_the_annotation_can_be_turned_off():
    nlp = spacy.blank("en")
    nlp.add_pipe("robertnlp", config={"threads": 1, "annotate": False})
    doc = nlp(TEXT)
    assert doc._.enhanced_edges and doc.to_json() == nlp.make_doc(TEXT).to_json()


def test_matches_are_tokens_and_spans_which_follow_merged_tokens(nlp):
    doc = nlp(TEXT)
    _, second = doc._.enhanced_matches(WHO_DID_WHAT)
    assert second.tokens == {"verb": doc[11], "who": doc[10], "what": doc[13]}
    assert [(span.label_, span.text) for span in second.spans.values()] == [
        ("verb", "found"),
        ("who", "The old sailor"),
        ("what", "a map"),
    ]
    assert 0.5 < second.match.probability <= 1
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[9:11])
    _, second = doc._.enhanced_matches(Pattern(WHO_DID_WHAT))
    assert (second.tokens["who"].text, len(second.spans["who"])) == ("old sailor", 2)


def test_an_empty_node_is_matched_but_has_no_token(gapped):
    doc, _ = gapped
    _, found = doc._.enhanced_matches(WHO_DID_WHAT)
    assert {name: span.text for name, span in found.spans.items()} == {
        "who": "Ines",
        "what": "apples",
    }
    assert found.match.value("verb") == "carried"


def test_patterns_and_frames_take_docs(nlp):
    matches = Pattern(WHO_DID_WHAT).matches(nlp.pipe([TEXT, "", "We sold a boat."]))
    assert [match.value("what") for match in matches] == ["cups", "map", "boat"]
    assert list(edges_frame(nlp("We left")).label) == ["nsubj", "root"]
