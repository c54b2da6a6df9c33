import random

import pytest
from trees import tree

from robertnlp_allennlp import Edge, Pattern, Sentence, enhance, read_parsed
from robertnlp_allennlp.graphs.sentence import MultiwordToken

WHO_DID_WHAT = "{} >nsubj {}=who >obj {}=what"


def phrases(pattern, parsed):
    return [
        " | ".join(map(str, each.phrases.values())) for each in Pattern(pattern).matches(parsed)
    ]


@pytest.mark.parametrize(
    ("words", "pattern", "expected"),
    [
        pytest.param(
            "the<committee:det big<committee:amod committee<met:nsubj and<mayor:cc"
            " a<mayor:det mayor<committee:conj met us<met:obj .<met:punct",
            WHO_DID_WHAT,
            ["the big committee | us", "a mayor | us"],
            id="conjuncts",
        ),
        pytest.param(
            "the<cook:det cook<sold:nsubj who<grew:nsubj/PRON/PronType=Rel grew<cook:acl:relcl"
            " figs<grew:obj sold jam<sold:obj",
            WHO_DID_WHAT,
            ["the cook | figs", "the cook who grew figs | jam"],
            id="relative clause",
        ),
        pytest.param(
            "We<sat:nsubj sat on<box:case a<box:det box<sat:obl of<pears:case red<pears:amod"
            " and<ripe:cc ripe<red:conj pears<box:nmod",
            "{} >/obl.*/ {}=where",
            ["a box of red and ripe pears"],
            id="preposition and inner conjuncts",
        ),
        pytest.param(
            "Ida<said:nsubj said that<sell:mark we<sell:nsubj do<sell:aux not<sell:advmod"
            " sell<said:ccomp figs<sell:obj",
            "{}=verb [>ccomp {}=clause | >obj {}]",
            ["said | we do not sell figs", "do not sell"],
            id="clause and predicate",
        ),
        pytest.param(
            "a<map:det map/NOUN (<old:punct old<map:amod )<old:punct .<map:punct",
            "{$}=it",
            ["a map ( old )"],
            id="brackets",
        ),
    ],
)
def test_a_phrase_has_the_words_of_its_node(words, pattern, expected):
    assert phrases(pattern, enhance([tree(words)])) == expected


def test_an_empty_node_has_its_form_and_no_offsets(fixtures):
    (match,) = Pattern("{#}=verb >nsubj {}=who").matches(read_parsed(fixtures / "dev.conllu"))
    verb, who = match.phrases.values()
    assert (verb.text, verb.sentence_start, list(verb.words)) == ("carried", None, [])
    assert (who.text, who.sentence_start, who.sentence_end) == ("Ines", 22, 26)


def test_half_of_a_contraction_is_spelled_out():
    sentence = tree("parle de<chat:case le<chat:det chat<parle:obl")
    sentence.multiword_tokens = [MultiwordToken(2, 3, "du")]
    (match,) = Pattern("{} >obl {}=it").matches(sentence)
    phrase = match.phrases["it"]
    assert phrase.text == "le chat"
    assert sentence.text[phrase.sentence_start : phrase.sentence_end] == "du chat"


def test_a_graph_without_a_tree_gives_phrases_too(fixtures):
    sentence = list(read_parsed(fixtures / "dev.conllu"))[1]
    for word in sentence.words:
        word.head = word.deprel = None
    assert phrases(WHO_DID_WHAT, sentence) == ["The gardener | plums"]


def test_a_phrase_is_the_text_at_its_offsets_whatever_the_heads_are():
    rng = random.Random(0)
    for _ in range(300):
        sentence = Sentence.from_forms(rng.choices(["a", "aa", "(", ")", '"'], k=rng.randint(1, 8)))
        for word in sentence.words:
            word.head = rng.randint(0, len(sentence.words))
            word.deprel = rng.choice(["det", "conj", "acl", "punct", "ccomp", "nmod"])
            word.misc = rng.choice([None, "SpaceAfter=No"])
            sentence.edges.append(Edge(word.head, word.id, word.deprel))
        matches = list(Pattern("{}=a ?> {}=b").matches(sentence))
        assert matches
        for match in matches:
            for name, phrase in match.phrases.items():
                assert match.nodes[name] in phrase.words
                assert phrase.text == sentence.text[phrase.sentence_start : phrase.sentence_end]
                forms = [sentence.node(number).form for number in phrase.words]
                assert phrase.text.replace(" ", "") == "".join(forms)
