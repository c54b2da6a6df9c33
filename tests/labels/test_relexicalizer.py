import copy
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools.utils import crex

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Edge, Sentence, Word
from robertnlp_allennlp.labels.markers import well_formed
from robertnlp_allennlp.labels.relexicalizer import FOREST_FILE, TABLES_FILE, Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme


def graph(text):
    """From words written as `form/lemma=head:label|head:label`. The lemma is optional."""
    sentence = Sentence([])
    for number, item in enumerate(text.split(), 1):
        word, _, deps = item.partition("=")
        sentence.words.append(Word(number, *word.split("/")))
        for head, _, label in (each.partition(":") for each in deps.split("|")):
            sentence.edges.append(Edge(int(head), number, label))
    return sentence


def fit(texts, **options):
    sentences = [graph(text) for text in texts]
    return Relexicalizer.fit(sentences, LabelScheme.learn(sentences), **options)


def filled(relexicalizer, sentence, **options):
    sentence = graph(sentence) if isinstance(sentence, str) else sentence
    slots = [edge for edge in sentence.edges if "[" in edge.label]
    relexicalizer([sentence], **options)
    return [edge.label for edge in slots]


@pytest.fixture(scope="module")
def trained():
    """From a treebank that names the last of two function words, and has adverbs as markers."""
    pairs = [("from", "under"), ("out", "of"), ("up", "to"), ("off", "at")]
    return fit(
        [
            *(f"ran=0:root {a}=4:case {b}=4:case it=1:obl:{b}" for a, b in pairs * 3),
            *["ran=0:root when=3:advmod told=1:advcl:when"] * 5,
            *["ran=0:root where=3:advmod told=1:advcl:where"] * 5,
            "tea=0:root &=3:cc milk=1:conj:and",
            "ran=0:root ve/v=3:case it=1:obl:v",
        ]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ran=0:root To=3:case it=1:obl:arg:[case]:gen", ["obl:arg:to:gen"]),
        ("use=0:root instead=4:case of=2:fixed it=1:obl:[case]", ["obl:instead_of"]),
        ("left=0:root by=3:case boat=1:advcl:[mark]", ["advcl:by"]),
        ("left=0:root as=4:mark in=4:case it=1:obl:[case]|1:advcl:[mark]", ["obl:in", "advcl:as"]),
        ("ran=0:root it=1:obl:[case]:gen", ["obl:gen"]),
        ("a=0:root b=1:conj:[cc] or=4:cc c=1:conj:[cc]", ["conj:or", "conj:or"]),
        ("a=0:root or=3:cc b=1:conj:[cc] c=1:conj:[cc]", ["conj:or", "conj:or"]),
        ("go=0:root by=3:case a=1:obl b=3:conj c=4:conj|1:obl:[case]", ["obl:by"]),
        ("go=0:root a=1:obl:[case] by=4:case b=2:conj", ["obl:by"]),
        (
            "go=0:root to=3:case hut=1:obl:[case]|6:obl:[case] in=5:case which=3:ref hid=3:acl",
            ["obl:to", "obl:in"],
        ),
        ("go=0:root இல்=3:case a=1:nmod:[case]", ["nmod:இல்"]),
        ("go=0:root w.r.t.=3:case a=1:nmod:[case]", ["nmod:wrt"]),
        ("go=0:root to=3:case a=1:dep:[case]|1:obl:[unknown]", ["dep:to", "obl"]),
    ],
)
def test_rules(text, expected):
    assert filled(fit([]), text) == filled(fit([]), text, transducer=False) == expected


def test_the_basic_tree_supplies_a_marker_that_the_graph_lacks():
    sentence = graph("ran=0:root to=1:dep it=1:obl:[case]")
    sentence.words[1].head, sentence.words[1].deprel = 3, "case"
    assert filled(fit([]), sentence) == ["obl:to"]


@pytest.mark.parametrize(
    ("text", "by_rules", "corrected"),
    [
        ("hid=0:root down=4:case beneath=4:case us=1:obl:[case]", "obl:down", "obl:beneath"),
        ("hid=0:root where=3:advmod asked=1:advcl:[mark]", "advcl", "advcl:where"),
        ("a=0:root &=3:cc b=1:conj:[cc]", "conj", "conj:and"),
        ("a=0:root ve=3:case b=1:obl:[case]:loc", "obl:ve:loc", "obl:v:loc"),
        ("a=0:root b=1:nmod:[case]", "nmod", "nmod"),  # a relation that training never marked
    ],
)
def test_the_transducer_corrects_the_rules(trained, tmp_path, text, by_rules, corrected):
    trained.save(tmp_path)
    assert filled(trained, text, transducer=False) == [by_rules]
    assert filled(trained, text) == filled(Relexicalizer.load(tmp_path), text) == [corrected]


def test_lemmas_spell_unseen_markers_where_the_treebank_does_so():
    lemmatized, unseen = ["a=0:root ve/v=3:case b=1:obl:v"], "a=0:root ke/k=3:case b=1:obl:[case]"
    assert filled(fit(lemmatized), unseen) == ["obl:k"]
    assert filled(fit(lemmatized, lemmas=False), unseen) == ["obl:ke"]
    assert filled(fit(["a=0:root ve/v=3:case b=1:obl:ve"]), unseen) == ["obl:ke"]


def test_lemmas_tell_equal_forms_apart():
    relexicalizer = fit([f"a=0:root se/{lemma}=3:case b=1:obl:{lemma}" for lemma in "ssz"])
    for lemma, marker in [("s", "s"), ("z", "z"), ("wrong", "s")]:
        text = f"a=0:root se/{lemma}=3:case b=1:obl:[case]"
        assert filled(relexicalizer, text) == [f"obl:{marker}"]


def test_every_character_makes_a_valid_marker_or_none():
    for start in range(0, 0x32000, 32):
        marker = well_formed("".join(map(chr, range(start, start + 32))))
        assert not marker or crex.edeprel.fullmatch(f"obl:arg:{marker}:gen"), hex(start)


LABELS = ["case", "mark", "cc", "fixed", "ref", "conj:[cc]", "obl:arg:[case]:gen", "advcl:[mark]"]


@given(st.data(), st.lists(st.tuples(st.text(), st.none() | st.text()), min_size=1, max_size=5))
def test_any_graph_of_any_words_gets_valid_labels(trained, data, words):
    nodes = st.integers(1, len(words))
    edges = st.builds(Edge, st.just(0) | nodes, nodes, st.sampled_from(LABELS))
    sentence = Sentence(
        [Word(number, *word) for number, word in enumerate(words, 1)],
        data.draw(st.lists(edges, min_size=4, max_size=20)),
    )
    before = [edge.label for edge in sentence.edges]
    trained([sentence])
    for edge, label in zip(sentence.edges, before, strict=True):
        relation, _, rest = label.partition(":[")
        assert crex.edeprel.fullmatch(edge.label)
        assert edge.label.startswith(relation) and edge.label.endswith(rest.partition("]")[2])


def test_a_thousand_noisy_markers_make_a_small_model_and_the_same_one_twice(tmp_path):
    generator = random.Random(0)
    markers = ["".join(generator.choices("بتثجحخدذ", k=5)) for _ in range(1100)]
    texts = [
        f"a=0:root {one}=4:case {other}=4:case b=1:obl:{generator.choice([one, other, third])}"
        for one, other, third in (generator.sample(markers, 3) for _ in range(1500))
    ]
    contents = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        fit(texts).save(folder)
        contents.append([(folder / name).read_bytes() for name in (TABLES_FILE, FOREST_FILE)])
    assert contents[0] == contents[1]
    assert sum(map(len, contents[0])) < 2_000_000


@pytest.mark.parametrize(
    "change",
    [{"actions": ["own"]}, {"actions": ["keep"]}, {"features": []}, {"spellings": {"a": "A|"}}],
)
def test_damaged_tables_are_refused(trained, tmp_path, change):
    trained.save(tmp_path)
    path = tmp_path / TABLES_FILE
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(UserError, match="damaged"):
        Relexicalizer.load(tmp_path)


@pytest.mark.parametrize("name", [TABLES_FILE, FOREST_FILE])
def test_cut_and_missing_files_are_refused(trained, tmp_path, name):
    trained.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:50])
    with pytest.raises(UserError, match=f"{name}: damaged"):
        Relexicalizer.load(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(UserError, match=f"{name}: No such file"):
        Relexicalizer.load(tmp_path)


def test_loading_needs_no_scikit_learn(trained, tmp_path, fixtures):
    trained.save(tmp_path)
    program = (
        "import pathlib, sys; from robertnlp_allennlp.labels.relexicalizer import Relexicalizer;"
        "assert Relexicalizer.load(pathlib.Path(sys.argv[1])).transducer;"
        "assert not {'sklearn', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True, cwd=fixtures.parent)


@pytest.mark.parametrize(
    ("name", "least"), [("UD_Czech-FicTree", 0.98), ("UD_Swedish-Talbanken", 0.98)]
)
def test_real_markers_come_back_whatever_the_batch(ud_root, name, least):
    sentences = list(read_conllu(next((ud_root / name).glob("*-dev.conllu"))))
    cut = len(sentences) * 4 // 5
    scheme = LabelScheme.learn(sentences[:cut])
    relexicalizer = Relexicalizer.fit(sentences[:cut], scheme)
    together = sentences[cut:]
    gold = [(edge, edge.label) for sentence in together for edge in sentence.edges]
    for edge, label in gold:
        edge.label = scheme.delexicalize(label)
    marked = [(edge, label) for edge, label in gold if edge.label != label]
    apart = copy.deepcopy(together)
    relexicalizer(together)
    for sentence in apart:
        relexicalizer([sentence])
    assert apart == together
    assert sum(edge.label == label for edge, label in marked) >= least * len(marked) > 0
