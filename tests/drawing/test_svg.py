import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from drawing.chromium import chromium_page
from drawing.glyphs import LANGUAGES, sample
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Edge, EmptyNodeId, MultiwordToken, Sentence, UserError, Word
from robertnlp_allennlp.drawing.diagram import MAX_ARCS, diagram_of
from robertnlp_allennlp.drawing.highlighting import highlighted
from robertnlp_allennlp.drawing.svg import diagrams_to_svg, draw_svg
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.search import Pattern

# Everything is measured by the browser: texts in their real fonts, and lines point by point.
GEOMETRY = """(svgs) => svgs.map((svg) => {
  const touch = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width
                       && a.y + 2 < b.y + b.height - 2 && b.y + 2 < a.y + a.height - 2;
  const plain = ({x, y, width, height}) => ({x, y, width, height}); // much quicker to read
  const texts = [...svg.querySelectorAll("text")]
    .map((text) => ({text, box: plain(text.getBBox())}));
  const problems = [], frame = svg.getBoundingClientRect();
  texts.forEach(({text, box}, index) => {
    const shown = text.getBoundingClientRect();
    if (shown.left < frame.left || shown.right > frame.right || shown.bottom > frame.bottom)
      problems.push(`${text.textContent} is cut off`);
    for (const other of texts.slice(index + 1))
      if (other.text.parentNode !== text.parentNode && touch(box, other.box))
        problems.push(`${text.textContent} touches ${other.text.textContent}`);
  });
  const passed = new Map();
  const edges = [...svg.querySelectorAll(".edge")].map((edge) => {
    const path = edge.querySelector("path"), length = path.getTotalLength();
    const name = edge.querySelector("title").textContent, met = new Map();
    for (let at = 0; at < length; at += 3) {
      const {x, y} = path.getPointAtLength(at), cell = `${Math.round(x / 3)} ${Math.round(y / 3)}`;
      for (const {text, box} of texts)
        if (x > box.x && x < box.x + box.width && y > box.y + 2 && y < box.y + box.height - 2)
          problems.push(`${name} runs through ${text.textContent}`);
      const other = passed.get(cell);
      if (other && other !== edge) met.set(other, (met.get(other) ?? 0) + 1);
      passed.set(cell, edge);
    }
    if (Math.max(...met.values()) > 4) problems.push(`${name} runs along another line`);
    const tip = edge.querySelector("polygon").points[0];
    return {start: path.getPointAtLength(0).x, end: tip.x, label: edge.lastChild.textContent};
  });
  const centres = [...svg.querySelectorAll(".node .form")].map((form) => form.x.baseVal[0].value);
  return {problems, edges, centres};
})"""

SCRIPTS = [
    ["a", "I", ",", "swimming", "WWW", "internationalization"],
    ["و", "في", "المستشفيات", "كتب", "سياسة"],
    ["அவன்", "பள்ளிக்கூடத்துக்கு", "ஔவை", "உம்", "கொண்டு"],
]


def tangle(seed):
    """Any graph at all: crossing and parallel edges, several roots, empty nodes, long labels."""
    chance = random.Random(seed)
    forms = SCRIPTS[seed % 3]
    sentence = Sentence.from_forms(chance.choices(forms, k=60 if seed == 0 else seed // 2 + 2))
    sentence.empty_nodes = [Word(EmptyNodeId(after, 1), "_") for after in range(seed % 4)][:2]
    sentence.multiword_tokens = [MultiwordToken(1, 2, "".join(chance.choices(forms, k=3)))]
    nodes = [node.id for node in sentence.nodes()]
    for _ in range(len(nodes) + 6):
        end = chance.choice(nodes)
        head = chance.choice([0, *(node for node in nodes if node != end)])
        label = chance.choice(["cc", "nsubj:xsubj", f"obl:{chance.choice(forms)}:gen"])
        sentence.edges.append(Edge(head, end, label))
        if isinstance(head, int) and isinstance(end, int) and chance.random() < 0.6:
            sentence.node(end).head, sentence.node(end).deprel = head, label
    return sentence


@pytest.fixture(scope="module")
def measure():
    with chromium_page() as page:

        def run(sentences, draw=Sentence._repr_svg_):
            page.set_content("".join(map(draw, sentences)))
            return page.eval_on_selector_all("svg", GEOMETRY)

        yield run


def check_geometry(measure, sentences):
    for sentence, drawn in zip(sentences, measure(sentences), strict=True):
        assert drawn["problems"] == [], sentence.to_conllu()
        centres = dict(zip((node.id for node in sentence.nodes()), drawn["centres"], strict=True))
        for edge, line in zip(sentence.edges, drawn["edges"], strict=True):
            assert line["label"] == edge.label
            start, end = line["start"], line["end"]
            legs = [(end, centres[edge.dependent]), (start, centres[edge.head or edge.dependent])]
            for x, own in legs:
                assert not any(min(x, own) < other < max(x, own) for other in centres.values())
            if edge.head != 0:
                assert (start < end) == (centres[edge.head] < centres[edge.dependent])


def test_nothing_overlaps_and_arrows_join_the_right_words(measure, fixtures):
    check_geometry(measure, [*read_conllu(fixtures / "train.conllu"), *map(tangle, range(18))])


def test_the_words_of_every_language_have_room(measure):
    drawn = measure([Sentence.from_forms(sample(language)[:30]) for language in LANGUAGES])
    assert [problem for each in drawn for problem in each["problems"]] == []


def test_probabilities_and_the_names_of_matches_have_room(measure):
    pattern = Pattern("{}=a_rather_long_name > {}=b")

    def draw(sentence):
        for edge in sentence.edges:
            edge.probability = 0.88
        diagram = replace(diagram_of(sentence), shows_probabilities=True)
        return diagrams_to_svg([highlighted(diagram, pattern)])

    for drawn in measure(map(tangle, range(3, 9)), draw):
        assert drawn["problems"] == []
        assert all(edge["label"].endswith(" 0.88") for edge in drawn["edges"])


@pytest.mark.parametrize(
    "file",
    [
        "UD_English-EWT/en_ewt-ud-dev.conllu",
        "UD_Tamil-TTB/ta_ttb-ud-dev.conllu",
        "samples/ar-system-output-1.conllu",
        "samples/ru-gold-examples.conllu",
    ],
)
def test_nothing_overlaps_in_treebanks(measure, ud_root, file):
    sentences = [sentence for sentence in read_conllu(ud_root / file) if len(sentence.words) < 66]
    sentences.sort(key=lambda sentence: -len(sentence.words))
    check_geometry(measure, sentences[:1] + sentences[len(sentences) // 2 :][:4])


def elements(svg, role):
    return [e for e in ElementTree.fromstring(svg).iter() if role in e.get("class", "").split()]


def test_edges_that_the_tree_lacks_stand_out_below_the_words(fixtures):
    svg = draw_svg([list(read_conllu(fixtures / "dev.conllu"))[1]])
    line = float(elements(svg, "form")[0].get("y"))
    added, basic = ([edge[-1] for edge in elements(svg, kind)] for kind in ("enhanced", "basic"))
    assert [label.text for label in added] == ["nsubj", "nsubj:xsubj", "ref"]
    assert all(float(label.get("y")) > line for label in added)
    assert len(basic) == 8 and all(float(label.get("y")) < line for label in basic)
    assert added[0].get("fill") != basic[0].get("fill")


@pytest.mark.parametrize(
    ("forms", "from_the_right"),
    [(["كتب", "الولد", "PDF"], True), (["שלום", "לך"], True), (["He", "wrote", "كتب"], False)],
)
def test_words_run_in_the_direction_of_most_letters(forms, from_the_right):
    places = [float(e.get("x")) for e in elements(draw_svg([Sentence.from_forms(forms)]), "form")]
    assert places == sorted(places, reverse=from_the_right)


def test_empty_nodes_and_multiword_tokens_are_shown(fixtures):
    gapped, contracted = list(read_conllu(fixtures / "dev.conllu"))[2:4]
    [empty] = elements(draw_svg([gapped]), "empty")
    assert [text.text for text in empty[1:]] == ["carried", "5.1 VERB"]
    svg = draw_svg([contracted])
    [token] = elements(svg, "token")
    will, negation = (float(form.get("x")) for form in elements(svg, "form")[1:3])
    assert token[-1].text == "won't" and will < float(token[-1].get("x")) < negation


def test_a_sentence_without_deps_shows_its_tree_and_a_loop_is_named():
    sentence = Sentence(
        [Word(1, "Go", head=0, deprel="root"), Word(2, "!", head=2, deprel="punct")]
    )
    assert [e.text for e in elements(draw_svg([sentence]), "label")] == ["root", "punct (loop)"]


@given(st.text(min_size=1) | st.sampled_from(["</text><script>", "&amp;", "]]>", "\0\ud800\uffff"]))
def test_any_text_stays_text(text):
    word = Word(1, text, lemma=text, upos=text)
    sentence = Sentence([word], [Edge(0, 1, text)], comments=[f"# sent_id = {text}"])
    root = ElementTree.fromstring(draw_svg([sentence, sentence]).encode())
    tags = {element.tag.partition("}")[2] for element in root.iter()}
    assert tags == {"svg", "rect", "g", "title", "text", "path", "polygon"}
    if text.isprintable():
        assert text in root.itertext()


def test_a_sentence_past_the_limit_is_refused():
    sentence = Sentence.from_forms(["a", "b"])
    sentence.edges = [Edge(1, 2, "dep")] * (MAX_ARCS + 1)
    with pytest.raises(UserError, match="the limit is 3,000"):
        draw_svg([sentence])
