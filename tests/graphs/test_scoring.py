import copy
import io
import random

import pytest
from udtools import udeval

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.graphs.empty_nodes import collapse
from robertnlp_allennlp.graphs.scoring import METRICS, Counts, score
from robertnlp_allennlp.graphs.sentence import Edge, MultiwordToken, Sentence, Word


def collapsed(sentences):
    sentences = copy.deepcopy(sentences)
    for sentence in sentences:
        sentence.edges, sentence.empty_nodes = collapse(sentence), []
    return sentences


def assert_agrees_with_udeval(gold, system):
    texts = ("".join(part.to_conllu() for part in collapsed(side)) for side in (gold, system))
    options = {"multiple_roots_okay": True, "no_empty_nodes": True}
    reference = udeval.evaluate(*(udeval.load_conllu(io.StringIO(t), "", options) for t in texts))
    scores = score(gold, system)
    for name, counts in scores.items():
        theirs = reference[name]
        assert counts == Counts(theirs.correct, theirs.gold_total, theirs.system_total), name
        for measure in ("precision", "recall", "f1"):
            expected = min(100 * getattr(theirs, measure), 100)
            assert getattr(counts, measure) == pytest.approx(expected, abs=0.01)
    return scores


def damage_annotation(sentences, generator, rate):
    """Wrong tags, heads and labels, with the words and the empty nodes left in place."""
    sentences = copy.deepcopy(sentences)
    for sentence in sentences:
        for word in sentence.words:
            for column, value in [
                *[("upos", "X"), ("xpos", None), ("lemma", "other"), ("head", 0)],
                *[("feats", "Case=Voc"), ("feats", f"{word.feats or 'Foreign=Yes'}|Typo=Yes")],
                *[("deprel", "dep"), ("deprel", f"{word.deprel}:other")],
            ]:
                if generator.random() < rate:
                    setattr(word, column, value)
        edges = []
        for edge in sentence.edges:
            head = generator.randint(0, len(sentence.words))
            subtyped = Edge(edge.head, edge.dependent, f"{edge.label}:other")
            mistakes = [[], [subtyped], [edge, subtyped], [Edge(head, edge.dependent, edge.label)]]
            mistakes.append([Edge(edge.head, edge.dependent, "dep")])
            edges += generator.choice(mistakes) if generator.random() < rate else [edge]
        sentence.edges = edges
    return sentences


def damage_segmentation(sentences, generator, rate):
    """The same text, cut differently. A word keeps its heads if they stay in its sentence."""
    tokens = []  # each a form, its words, and whether it ends a sentence
    heads, edges = {}, []
    for sentence in collapsed(sentences):
        nodes = [None, *sentence.words]
        heads |= {id(word): nodes[word.head] for word in sentence.words}
        edges += [(nodes[edge.head], nodes[edge.dependent], edge.label) for edge in sentence.edges]
        for token in sentence.tokens():
            form = token.form.replace(" ", "")
            words = [token] if isinstance(token, Word) else nodes[token.first : token.last + 1]
            pieces = [(form, words)]
            if generator.random() < rate:
                cut = generator.randint(1, len(form))
                left, right = form[:cut], form[cut:]
                extra = Word(0, generator.choice([right.upper() or "x", words[0].form, "the"]))
                options = [
                    [(form, words[:1])],
                    [(form, [*words, extra])],
                    [(form, [extra, *words])],
                ]
                options += [[(form, words[::-1])]]
                options += [[(left, words), (right, [extra])]] * 3 * bool(right)
                pieces = generator.choice(options)
            if tokens and generator.random() < rate:
                (before, earlier, _), (form, words) = tokens.pop(), pieces[0]
                pieces[0] = (before + form, generator.choice([earlier + words, earlier, words]))
            tokens += [[form, words, generator.random() < rate / 4] for form, words in pieces]
        tokens[-1][2] = generator.random() > 2 * rate
    tokens[-1][2] = True

    result, current, homes = [], Sentence([]), {}
    for form, words, is_last in tokens:
        first = len(current.words) + 1
        if len(words) > 1:
            current.multiword_tokens.append(MultiwordToken(first, first + len(words) - 1, form))
        else:
            words[0].form = form
        for word in words:
            word.id, homes[id(word)] = len(current.words) + 1, current
            current.words.append(word)
        if is_last:
            result.append(current)
            current = Sentence([])
    for sentence in result:
        for word in sentence.words:
            head = heads.get(id(word))
            word.head = head.id if homes.get(id(head)) is sentence else 0
    for head, dependent, label in edges:
        home = homes.get(id(dependent))
        if home and (head is None or homes.get(id(head)) is home):
            home.edges.append(Edge(head.id if head else 0, dependent.id, label))
    return result


@pytest.fixture(scope="module")
def gold(fixtures):
    return list(read_conllu(fixtures / "train.conllu"))


def test_counts_add_and_give_percentages():
    counts = Counts(1, 3, 1) + Counts(2, 3, 3)
    assert (counts.precision, counts.recall, counts.f1) == (75, 50, 60)
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)


def test_gold_scores_100_against_itself(gold):
    assert {name: counts.f1 for name, counts in score(gold, gold).items()} == dict.fromkeys(
        METRICS, 100
    )


@pytest.mark.parametrize("seed", range(5))
def test_damaged_annotation_agrees_with_udeval(gold, seed):
    scores = assert_agrees_with_udeval(gold, damage_annotation(gold, random.Random(seed), 0.15))
    assert scores["Words"].f1 == 100 > scores["EULAS"].f1 > scores["ELAS"].f1


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.45])
def test_damaged_segmentation_agrees_with_udeval(gold, rate):
    for seed in range(12):
        generator = random.Random(seed)
        one, other = (
            damage_segmentation(damage_annotation(gold, generator, 0.05), generator, rate)
            for _ in range(2)
        )
        assert assert_agrees_with_udeval(gold, one)["Words"].f1 < 100
        assert_agrees_with_udeval(one, other)


@pytest.mark.parametrize(
    "name", ["UD_Czech-FicTree/cs_fictree", "UD_English-EWT/en_ewt", "UD_Tamil-TTB/ta_ttb"]
)
def test_damaged_treebank_agrees_with_udeval(ud_root, name):
    gold = list(read_conllu(ud_root / f"{name}-ud-dev.conllu"))[:400]
    generator = random.Random(0)
    system = damage_segmentation(damage_annotation(gold, generator, 0.05), generator, 0.05)
    assert 30 < assert_agrees_with_udeval(gold, system)["ELAS"].f1 < 95


def test_batches_add_up_and_inputs_are_untouched(gold):
    system = damage_annotation(gold, random.Random(0), 0.2)
    before = copy.deepcopy((gold, system))
    first, rest = score(gold[:9], system[:9]), score(iter(gold[9:]), iter(system[9:]))
    assert {name: first[name] + rest[name] for name in METRICS} == score(gold, system)
    assert (gold, system) == before


def test_parallel_edges_never_score_over_100():
    sentence = Sentence.from_forms(["Fly", "home"])
    sentence.edges = [Edge(0, 1, "root"), Edge(1, 2, "obl:from"), Edge(1, 2, "obl:to")]
    scores = score([sentence], [sentence])
    assert scores["EULAS"].f1 == scores["EULAS"].precision == scores["ELAS"].f1 == 100


def test_an_unparsed_sentence_costs_recall(fixtures, gold):
    bare = next(read_conllu(fixtures / "train.conllu", "words"))
    scores = score(gold, [bare, *gold[1:]])
    assert scores["ELAS"].precision == 100
    for name in ("UPOS", "UAS", "LAS", "ELAS"):
        assert scores[name].gold - scores[name].correct == len(bare.words)
    assert score([bare], [bare])["UAS"].correct == 0


def test_gold_without_deps_still_scores_the_tree(fixtures, gold):
    scores = score(read_conllu(fixtures / "train.conllu", "tree"), gold)
    assert (scores["LAS"].f1, scores["ELAS"].gold, scores["ELAS"].f1) == (100, 0, 0)


def test_spaces_inside_forms_are_ignored():
    gold, system = (Sentence.from_forms([form, "m"]) for form in ("10\u00a0000", "10000"))
    assert score([gold], [system])["Words"] == Counts(2, 2, 2)


def as_file(name, *texts):
    blocks = [Sentence.from_forms(text.split()).to_conllu() for text in texts]
    return parse_conllu("".join(blocks), name=name)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (
            ["Rain fell .", "We run home"],
            "out, line 5: the texts differ: this sentence has 'run home', "
            "but gold, line 5 has 'ran home'",
        ),
        (["Rain fell .", "We", "home"], "out, line 7: the texts differ.* gold, line 5 has 'ran"),
        (["Rain fell ."], "gold, line 5: the system's text ends before 'We ran home'"),
        ([], "gold, line 1: the system's text ends before 'Rain fell .'"),
        (["Rain fell .", "We ran home", "Bye"], "out, line 9: the gold text ends before 'Bye'"),
        (["Rain fell . We ran home !"], "out, line 1: the gold text ends before '!'"),
    ],
)
def test_different_texts_name_the_place(system, message):
    with pytest.raises(UserError, match=message):
        score(as_file("gold", "Rain fell .", "We ran home"), as_file("out", *system))


def test_endlessly_overlapping_multiword_tokens_are_refused():
    gold, system = Sentence.from_forms(["a"] * 3000), Sentence.from_forms(["a"] * 3000)
    gold.multiword_tokens = [MultiwordToken(at, at + 1, "aa") for at in range(1, 3000, 2)]
    system.multiword_tokens = [MultiwordToken(at, at + 1, "aa") for at in range(2, 3000, 2)]
    with pytest.raises(UserError, match="overlap for more than 1000 words"):
        score([gold], [system])
