"""The server's page in Chromium, with the built-in model and a copy for every other language."""

import os
import re
import subprocess
import sys

import pytest
import requests
from drawing.chromium import chromium_page
from drawing.glyphs import EXAMPLES, LANGUAGES, boxes, require_noto
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from server.multilingual import install_multilingual

from robertnlp_allennlp import Parser
from robertnlp_allennlp.parsing.language import language_name
from robertnlp_allennlp.server import page_requests
from robertnlp_allennlp.server.app import create_app

PEARS = "Ida washed the plums and sold the pears."
SWEDISH = "Hunden har sovit i trädgården sedan i morse, och katten är också där."
TURKISH = "Köpek bu sabahtan beri bahçede uyuyor."


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return install_multilingual(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def url(package, fixtures):
    path = os.pathsep.join([str(fixtures.parent), str(package.parent)])
    options = ["--threads", "1", "--port", "0", "--max-bytes", "100000"]
    with subprocess.Popen(
        [sys.executable, "-m", "robertnlp_allennlp", "serve", *options],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env={**os.environ, "PYTHONPATH": path},
    ) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.terminate()
        assert "Traceback" not in (log := process.stderr.read()), log


@pytest.fixture(scope="module")
def english():
    return Parser.load("en", threads=1)


@pytest.fixture(scope="module")
def tab(url):
    """Nothing on the page may go wrong, open a dialog or reach for another host."""
    with chromium_page() as page:
        trouble, urls = [], []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda message: "Policy" in message.text and trouble.append(message.text)
        )
        page.on("request", lambda request: urls.append(request.url))
        page.clock.install()
        yield page
        assert trouble == []
        assert all(each.removeprefix("blob:").startswith(f"{url}/") for each in urls)


@pytest.fixture
def page(tab, url):
    tab.goto(url)
    yield tab
    tab.evaluate("sessionStorage.clear()")
    tab.unroute_all()
    tab.emulate_media(media="screen")


def press(page, name):
    """The status once the request of the named button is over."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden(timeout=60_000)
    return page.get_by_role("status").text_content()


def submit(page, text):
    page.get_by_label("Text to parse").fill(text)
    return press(page, "Parse")


def search(page, pattern):
    page.get_by_label("Find in the graphs").fill(pattern)
    return press(page, "Search")


def forms(page, kind=".word"):
    return " ".join(page.locator(f"{kind} .form").all_text_contents())


def test_text_is_drawn_as_text_and_can_be_downloaded(page, english, validate):
    text = (
        "The sailor who found the map smiled.\n\nكتب الولد رسالة\n\n"
        "</svg></figcaption><script>alert(1)</script> <img src=x onerror=alert(2)> &amp; $style"
    )
    page.get_by_label("Language").select_option("English")
    submit(page, text)
    expected = english(text)
    assert page.locator("figure svg").count() == len(expected)
    assert forms(page) == " ".join(word.form for each in expected for word in each.words)
    assert page.locator(".edge .label").all_text_contents() == [
        edge.label for sentence in expected for edge in sentence.edges
    ]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CoNLL-U").click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert saved == "".join(sentence.to_conllu() for sentence in expected)
    validate(saved)
    search(page, "{}=word")
    page.locator(".word", has_text="<").last.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("<")
    assert page.locator(":is(#figures, #explanation) :is(script, img)").count() == 0


def test_the_examples_show_what_their_names_promise(page):
    signs = {
        "Two verbs": "“Ida” is the subject of “sold”",
        "A relative clause": "“boat” is the object of “repaired”",
        "An understood subject": "“Mira” is the understood subject of “bring”",
        "A passive": "“bridge” is the subject of the passive “closed”",
        "Two subjects": "“Tom” is the subject of “carried”",
    }
    assert page.locator("#examples button:visible").all_text_contents() == list(signs)
    for name, words in signs.items():
        assert press(page, name) == "1 sentence, taken to be English"
        expect(page.get_by_role("img", name=words)).to_be_attached()
    page.get_by_label("Text to parse").clear()  # a pattern then brings its own text
    for name in EXAMPLES["patterns"]:
        assert press(page, name)[0].isdigit() and forms(page, ".matched")


def test_every_installed_language_can_be_chosen_or_detected(page):
    choice = page.get_by_label("Language")
    names = choice.locator("option").all_text_contents()
    assert names == ["Detect from the text", *sorted(map(language_name, LANGUAGES))]
    refusal = submit(page, f"{PEARS * 5}\n\n{f'{TURKISH} ' * 4}")
    assert refusal.startswith("your text, line 3: this looks like Turkish") and "--" not in refusal
    assert submit(page, SWEDISH).endswith(", taken to be Swedish")
    choice.select_option("Swedish")
    with page.expect_response("**/draw") as answer:
        assert "taken" not in press(page, "Two verbs")
    assert "tvättade" in forms(page) and "NNP" not in answer.value.json()["conllu"]


def test_every_installed_language_is_a_model_for_clients(url, english):
    listed = list(requests.get(f"{url}/models").json()["models"])
    assert listed[0] == english.name and len(listed) == 1 + len(LANGUAGES)
    for name in listed[2:]:  # those of the package
        order = {"data": "Hej", "input": "horizontal", "model": name}
        assert requests.post(f"{url}/process", order).json()["model"] == name
    for model, text, expected in [
        ("Swedish", PEARS, "swedish"),
        ("sv", PEARS, "swedish"),
        ("", SWEDISH, "swedish"),
        ("en", PEARS, english.name),
    ]:
        order = {"data": text, "tokenizer": "", "tagger": "", "model": model}
        found = requests.post(f"{url}/process", order).json()
        assert found["model"] == expected and expected in listed
        assert ("NNP" in found["result"]) == (model == "en")
    assert requests.post(f"{url}/draw", {"data": TURKISH, "language": "tr"}).status_code == 400


def test_a_multilingual_model_alone_offers_its_languages_and_english_examples(package):
    client = TestClient(create_app(Parser.load(package, threads=1)))
    listed = list(client.get("/models").json()["models"])
    assert listed[0] == "multilingual" and len(listed) == 1 + len(LANGUAGES)
    html = client.get("/").text
    assert html.count("<option") == 1 + len(LANGUAGES)
    assert re.search(r'id="examples"[^>]* data-language="en"', html)


def test_a_server_of_one_language_offers_no_other(english):
    html = TestClient(create_app(english)).get("/").text
    assert html.count("<option") == 1 and '<option value="en" selected>English' in html


def test_words_and_edges_are_explained_on_hover_and_on_focus(page):
    submit(page, PEARS)
    expect(page.locator("figure svg")).to_be_in_viewport(ratio=0.99)
    tip = page.get_by_role("tooltip")
    page.locator(".enhanced .label", has_text="nsubj").hover()
    expect(tip).to_contain_text("“Ida” is the subject of “sold”")
    expect(tip).to_be_in_viewport(ratio=1)
    assert forms(page, ".explained") == "Ida sold"
    shown, word = tip.bounding_box(), page.locator(".node.explained").first.bounding_box()
    assert shown["y"] + shown["height"] <= word["y"] or word["y"] + word["height"] <= shown["y"]
    page.mouse.move(0, 0)
    expect(tip).to_be_hidden()
    page.locator("figcaption a").focus()
    for key, words in [
        ("Tab", "“Ida” is a proper noun"),
        ("ArrowRight", "basic: nsubj from 2 to 1"),
        ("ArrowRight", "enhanced: nsubj from 6 to 1"),
        ("ArrowRight", "“washed” is a verb, a form of “wash”"),
    ]:
        page.keyboard.press(key)
        expect(tip).to_contain_text(words)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()


def test_the_search_box_takes_patterns_and_plain_words(page):
    page.get_by_label("Language").select_option("English")
    submit(page, f"It rained. {PEARS}")
    assert search(page, "{}=verb >nsubj {}=who >obj {}=what") == "2 matches in 1 of 2 sentences"
    assert page.locator(".phrases li").last.text_content() == "verb: sold who: Ida what: the pears"
    assert forms(page, ".matched") == "Ida washed plums sold pears"
    assert search(page, "Sell the pears") == "1 match in 1 of 2 sentences"
    assert forms(page, ".matched") == "sold the pears"
    assert search(page, "figs") == "no matches in 2 sentences"
    assert search(page, "{upos:VERB} ^ {}").startswith("the pattern, column 13")
    assert page.evaluate("document.activeElement.selectionStart") == 12
    assert page.locator("figure:visible").count() == 2


def test_a_search_past_its_allowance_is_refused(english, monkeypatch):
    monkeypatch.setattr(page_requests, "SEARCH_SECONDS", -1)
    answer = TestClient(create_app(english)).post("/draw", data={"data": PEARS, "pattern": "{}"})
    assert answer.status_code == 400 and "the search takes over" in answer.text


def test_a_failure_leaves_the_last_result(page):
    submit(page, "Take honey.")
    assert "over the limit of 100,000 bytes" in submit(page, "a" * 100_001)
    page.route("**/draw", lambda route: route.abort())
    assert "can't be reached" in submit(page, PEARS)
    page.route(
        "**/draw", lambda route: route.fulfill(status=502, content_type="text/html", body="<p>")
    )
    assert "status 502" in submit(page, PEARS)
    assert forms(page) == "Take honey ."
    expect(page.get_by_text("from the last request that succeeded")).to_be_visible()
    expect(page.get_by_role("link", name="Download CoNLL-U")).to_be_visible()


def test_a_request_can_be_cancelled_replaced_or_time_out(page):
    submit(page, "Take honey.")
    held, status = [], page.get_by_role("status")
    page.route("**/draw", lambda route: held.append(route))
    page.get_by_label("Text to parse").fill(PEARS)
    for end, message in [
        (page.get_by_role("button", name="Cancel").click, "Cancelled."),
        (lambda: page.clock.fast_forward(30_000), "did not answer within 30 seconds"),
    ]:
        with page.expect_event("requestfailed"):
            with page.expect_request("**/draw"):
                page.get_by_role("button", name="Parse").click()
            expect(status).to_have_text("Parsing…")
            end()
        expect(status).to_contain_text(message)
        assert forms(page) == "Take honey ."
    with page.expect_request("**/draw"):
        page.get_by_role("button", name="Parse").click()
    page.route("**/draw", lambda route: route.continue_())
    assert submit(page, "We left.").startswith("1 sentence") and forms(page) == "We left ."


def test_a_reload_keeps_the_form_the_result_and_the_place(page):
    page.get_by_label("Language").select_option("English")
    assert submit(page, "Honey\n\n" * 120) == "120 sentences; the first 100 are drawn"
    page.get_by_label("Text to parse").fill("Not yet parsed")
    page.get_by_label("Fit to width").check()
    page.get_by_role("link", name="9", exact=True).click()
    page.reload()
    expect(page.get_by_label("Text to parse")).to_have_value("Not yet parsed")
    expect(page.get_by_label("Language")).to_have_value("en")
    expect(page.get_by_label("Fit to width")).to_be_checked()
    expect(page.locator("figure")).to_have_count(100)
    expect(page.locator("figure[id='9']")).to_be_in_viewport()


def test_a_wide_graph_fits_on_request_and_in_print(page):
    submit(page, f"Ida sold {'pears, plums, ' * 15}and figs.")

    def fits():
        return page.locator("figure svg").bounding_box()["width"] <= page.viewport_size["width"]

    assert not fits()
    page.get_by_label("Fit to width").check()
    assert fits()
    page.get_by_label("Fit to width").uncheck()
    page.emulate_media(media="print")
    assert fits() and not page.locator("form").is_visible()


def test_no_language_has_a_missing_glyph(page):
    require_noto()
    page.get_by_label("Language").select_option("English")
    submit(page, "\n\n".join(EXAMPLES["texts"][code]["Two verbs"] for code in LANGUAGES))
    assert boxes(page, ".form, figcaption") == set()
    families = "(all) => [...new Set(all.map((each) => getComputedStyle(each).fontFamily))]"
    assert len(page.eval_on_selector_all("body *", families)) == 1
