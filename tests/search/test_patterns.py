"""The parts of Semgrex that random patterns don't reach, and patterns that are refused."""

import pickle
import random
import time
from itertools import islice, repeat

import pytest
from trees import tree

from robertnlp_allennlp import Edge, Pattern, Sentence, UserError, enhance, read_parsed
from robertnlp_allennlp.search.errors import PatternError


@pytest.fixture(scope="module")
def sentence():
    parsed = tree(
        "Zoë<sold:nsubj/PROPN sold/VERB/Mood=Ind|Tense=Past/sell very<very#2:advmod"
        " very#2<old:advmod old<pears:amod pears<sold:obj/NOUN/Number=Plur/pear ,<sold:punct"
    )
    parsed.words[1].xpos, parsed.words[5].misc = "VBD", "Gloss=fruit|SpaceAfter=No"
    return parsed


def named(pattern, parsed):
    compiled = Pattern(pattern)
    matches = compiled.matches(parsed)
    return [" ".join(str(match.value(name)) for name in compiled.names) for match in matches]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{lemma:sell;upos:VERB;xpos:VBD}=a", ["sold"]),
        ("{tag:/VB.*/}=a", ["sold"]),
        ("{tag:/VB/}=a", []),
        ("{pos:VERB}=a", ["sold"]),
        ("{idx:5;deprel:amod}=a", ["old"]),
        ("{word:/(?i)ZOË/}=a", ["Zoë"]),
        ("{word:Zoe\u0308}=a", ["Zoë"]),
        ('{word:","}=a', [","]),
        ("{after://}=a", ["pears"]),
        ("{lemma:__}=a", ["sold", "pears"]),
        ("{Tense:Past}=a", ["sold"]),
        ("{morphofeatures:{Tense:Past;Mood!:Ind}}=a", []),
        ("{morphofeatures:{/Tense|Number/:/P.*/}}=a", ["sold", "pears"]),
        ("{misc:{Gloss:fruit}}=a", ["pears"]),
        ("{word:__#1%w} . {word:__#1%w}", ["very"]),
        ("{word:/s?(old)/#1%end}=a .. {word:/(.*)/#1%end}=b", ["old sold old"]),
        ("{$} >=r {upos:/NOUN|PROPN/}=a", ["nsubj Zoë", "obj pears"]),
        ("{}=a >=r ({} >=r {})", ["old advmod"]),
        ("{} >~e ({}=a <~e {$}) : {}=a > {}", ["obj pears"]),
        ("{$} >>=r {word:old}", ["amod"]),
        ("{word:old} <<obj {}=a", ["sold"]),
        ("{upos:ADV}=a :: uniq a", ["very"]),
        ("{}=a > {} :: uniq", ["sold"]),
        ("{}=a >nsubj {} >iobj {} | >amod {}", ["pears"]),
        ("{$}=a ?>iobj {}=b", ["sold None"]),
    ],
)
def test_a_pattern_finds(sentence, pattern, expected):
    assert named(pattern, sentence) == expected


def test_chains_end_on_a_relative_clause_and_pass_through_an_empty_node(fixtures):
    _, relative, gapped, *_ = read_parsed(fixtures / "dev.conllu")
    assert named("{}=a >acl:relcl ({}=b >nsubj {}=a)", relative) == ["gardener sells"]
    assert named("{word:sells} >> {}=a", relative) == ["The", "gardener", "who", "plums"]
    assert named("{$} 2,2>>obj {}=a", gapped) == ["apples"]


def test_the_probability_is_the_lowest_on_the_likeliest_way():
    sentence = Sentence.from_forms(["a", "b", "c"])
    sentence.edges = [Edge(1, 2, "x", 0.2), Edge(1, 2, "y", 0.7), Edge(2, 3, "z", 0.9)]
    assert [each.probability for each in Pattern("{} > ({} > {})").matches(sentence)] == [0.7]
    assert [each.probability for each in Pattern("{} 2,2>> {idx:3} >x {}").matches(sentence)] == [
        0.2
    ]
    assert [each.probability for each in Pattern("{idx:1} . {}").matches(sentence)] == [None]


def test_a_pattern_is_lazy_and_can_be_pickled(sentence):
    pattern = pickle.loads(pickle.dumps(Pattern("{word:/s.*/}=a")))
    assert [each.value("a") for each in islice(pattern.matches(repeat(sentence)), 2)] == [
        "sold"
    ] * 2


def test_text_that_is_not_parsed_is_refused():
    with pytest.raises(UserError, match="give text to a Parser first"):
        list(Pattern("{}").matches(["We left."]))


@pytest.mark.parametrize(
    ("pattern", "column", "cause"),
    [
        ("", 1, "expected a node"),
        ("sell", 1, "expected a node"),
        ("{upos:VERB", 11, "`}`"),
        ("{upos=VERB}", 6, "`:` and a value"),
        ("{} >nsubj", 10, "the pattern ends"),
        ("({} > {}", 9, "`)`"),
        ("{} >obj|iobj {}", 8, "/a|b/"),
        ("{ner:PERSON}", 2, "no attribute 'ner'"),
        ("{UPOS:VERB}", 2, "as 'upos'"),
        ("{upos:verb}", 2, "as 'VERB'"),
        ("{word:/ab}", 7, "no closing `/`"),
        ("{word:/a(/}", 10, "regular expression is broken"),
        ("{word:/(a{999}){999}/}", 7, "multiply"),
        ("{word:/a/#2%x}", 11, "no group 2"),
        ("{} @ {}", 4, "not supported"),
        ("{} !> {}=a", 10, "under `!`"),
        ("{}=a >=a {}", 8, "already"),
        ("{} 3,1>> {}", 4, "lower to the higher"),
        ("{} 1,2> {}", 4, "take distances"),
        ("{} .obj {}", 5, "no label"),
        ("{} >>~e {}", 6, "names one edge"),
        ("{} :: uniq a", 12, "named 'a'"),
        ("{}" + " > ({}" * 200 + ")" * 200, 1, "nested"),
        ("{} " * 2000, 4001, "limit"),
        ("{word:/a{" + "9" * 3000 + "}/}", 7, "multiply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_broken_pattern_gets_its_column_and_cause(pattern, column, cause):
    with pytest.raises(PatternError) as caught:
        Pattern(pattern)
    assert caught.value.column == column and cause in caught.value.cause
    assert f"column {column}: " in str(caught.value)


def test_a_mistyped_pattern_is_compiled_or_explained(sentence):
    rng, refused = random.Random(0), 0
    whole = '[{word:/(s).*/#1%v;feats:{A?:"b"}}|!{$}]=a ?1,2>>obj=r ({#} $+ {}) ?<~e {} :: uniq a'
    for _ in range(1000):
        at = rng.randrange(len(whole))
        text = (
            whole[:at] + rng.choice([*whole, "", "\\", "\n", "é"]) + whole[at + rng.randrange(4) :]
        )
        try:
            list(Pattern(text).matches(sentence))
        except PatternError as error:
            assert 1 <= error.column <= len(text) + 1
            refused += 1
    assert 500 < refused < 950


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{} : {} : {} : {} : {} : {}", "ways"),
        ("{} .. ({} .. ({} .. ({} .. ({} .. ({} .. ({} .. {word:z}))))))", "steps"),
        ("{word:/(a|aa)+b?c/}", "takes too long"),
    ],
)
def test_a_runaway_pattern_is_refused_quickly(pattern, cause):
    sentence = Sentence.from_forms(["a" * 60 + "cd"] * 100)
    sentence.set_comment("sent_id", "long-1")
    started = time.process_time()
    with pytest.raises(UserError, match=f"long-1.*{cause}"):
        list(Pattern(pattern).matches(sentence))
    assert time.process_time() - started < 5


def test_an_ordinary_pattern_is_no_runaway_on_the_longest_sentence():
    conjuncts = " ".join(f"pears#{number}<pears:conj" for number in range(996))
    parsed = list(enhance([tree(f"We<sold:nsubj sold pears<sold:obj {conjuncts}")]))
    matches = Pattern("{}=verb >nsubj {}=who >obj {}=what").matches(parsed)
    assert [match.phrases["what"].text for match in matches] == ["pears"] * 997
