"""The pages that `robertnlp draw` writes, in Chromium."""

import pytest
from drawing.chromium import chromium_page
from playwright.sync_api import expect

from robertnlp_allennlp import Edge, Sentence


@pytest.fixture(scope="module")
def page():
    with chromium_page() as page:
        yield page


@pytest.fixture
def draw(page, robertnlp, tmp_path):
    def run(text, *options):
        robertnlp("draw", "-o", tmp_path / "graphs.html", *options, stdin=text)
        page.emulate_media(media="screen")
        page.goto((tmp_path / "graphs.html").as_uri())
        return page

    return run


def chain(name, size, last="dep"):
    """CoNLL-U for a sentence whose words each depend on the one before."""
    sentence = Sentence.from_forms([f"word{number}" for number in range(size)])
    labels = ["root", *["dep"] * (size - 2), last]
    sentence.edges = [Edge(head, head + 1, label) for head, label in enumerate(labels)]
    sentence.comments = [f"# sent_id = {name}"] * bool(name)
    return sentence.to_conllu()


def test_the_page_needs_no_other_file_and_shows_markup_as_text(draw, page, fixtures, tmp_path):
    markup = '"></title><img src=x onerror=alert(1)>'
    odd = Sentence.from_forms([markup])
    odd.edges, odd.comments = [Edge(0, 1, markup.replace(">", ""))], [f"# sent_id = {markup}"]
    text = odd.to_conllu() + (fixtures / "dev.conllu").read_text()
    (gold := tmp_path / "gold.conllu").write_text(
        text.replace("0:", "0:x").replace("id = ", "id = <img>")
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    draw(text, "--gold", gold)
    assert page.locator("figure svg").count() == 7
    assert page.locator("figcaption").first.text_content().count(markup) == 3
    assert page.locator("img, script").count() == 0
    assert requests == [page.url]


def test_a_wide_graph_fits_on_request_and_always_in_print(draw):
    page = draw(chain("wide", 60) + chain("narrow", 3))

    def boxes():
        return [picture.bounding_box() for picture in page.locator("svg").all()]

    wide, narrow = boxes()
    assert wide["width"] > 2 * page.viewport_size["width"]
    page.get_by_label("Fit to width").check()
    fitted = boxes()
    page.get_by_label("Fit to width").uncheck()
    page.emulate_media(media="print")
    for shrunk, same in (fitted, boxes()):
        assert 0.9 < (shrunk["x"] + shrunk["width"]) / page.viewport_size["width"] <= 1
        assert shrunk["height"] < wide["height"] / 2 and same["width"] == narrow["width"]


def test_every_sentence_has_an_anchor_of_its_own(draw):
    names = ["twice", "twice", None, *range(30), "é #1%"]
    page = draw("".join(chain(name, 3) for name in names))
    anchors = page.eval_on_selector_all("figure", "(all) => all.map((each) => each.id)")
    assert len(set(anchors)) == len(names) and {"twice", "line-11", "29"} < set(anchors)
    page.get_by_role("link", name="é #1%").click()
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("figure:target")).to_contain_text("é #1%")
    expect(page.locator("figure:target svg")).to_be_in_viewport()


def test_errors_are_counted_and_a_link_brings_one_into_view(draw, tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(chain("g1", 60, "obj") + chain("g2", 3))
    page = draw(chain("s1", 60, "nsubj") + chain("s2", 3), "--gold", gold)
    assert page.locator("figcaption small").all_text_contents() == [
        "s1 · 2 errors: 1 wrong, 1 missing · gold: g1",
        "s2 · no errors · gold: g2",
    ]
    expect(page.get_by_text("2 sentences · 2 errors: 1 wrong, 1 missing")).to_be_in_viewport()
    expect(page.locator(".edge.wrong .label")).not_to_be_in_viewport()
    page.get_by_text("List the errors").click()
    page.get_by_role("link", name="wrong: “word59” is the subject of “word58”").click()
    expect(page.locator(".edge.wrong .label")).to_be_in_viewport()
    draw(gold.read_text(), "--gold", gold, "--only-errors")
    expect(page.get_by_text("No sentence has an error.")).to_be_visible()
