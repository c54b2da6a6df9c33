import pytest
from drawing.chromium import chromium_page
from drawing.glyphs import EXAMPLES, LANGUAGES, boxes, require_noto, sample

from robertnlp_allennlp import Edge, EmptyNodeId, Sentence, Word


@pytest.fixture(scope="module")
def browser():
    require_noto()
    with chromium_page() as page:
        yield page.context.browser


def conllu(forms):
    sentence = Sentence.from_forms(forms)
    sentence.empty_nodes = [Word(EmptyNodeId(1, 1), "_")]
    sentence.edges = [Edge(0, 1, "root"), Edge(1, 2, f"obl:{forms[0]}")]
    return sentence.to_conllu()


def test_the_check_finds_a_character_that_no_font_has(browser):
    page = browser.new_page()
    page.set_content("<p>å\U00030edd</p>")
    assert boxes(page, "p") == {"\U00030edd"}


def test_no_language_has_a_missing_glyph(browser, robertnlp):
    assert sorted(EXAMPLES["texts"]) == LANGUAGES
    text = "".join(conllu(sample(language)) for language in LANGUAGES)
    page = browser.new_page()  # a page remembers how it has shaped each word
    page.set_content(robertnlp("draw", "--format", "html", stdin=text).stdout)
    assert boxes(page, "svg text, figcaption") == set()
