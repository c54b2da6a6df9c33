import pytest
from drawing.chromium import chromium_page
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def page(server):
    """Nothing on the page may go wrong, open a dialog or reach for another host."""
    with chromium_page() as page:
        trouble, urls = [], []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda message: "Policy" in message.text and trouble.append(message.text)
        )
        page.on("request", lambda request: urls.append(request.url))
        page.goto(server.url)
        yield page
        assert trouble == []
        assert all(url.removeprefix("blob:").startswith(f"{server.url}/") for url in urls)


def submit(page, text):
    page.get_by_label("Text to parse").fill(text)
    page.get_by_role("button", name="Parse").click()
    expect(page.get_by_role("button", name="Parse")).to_be_enabled(timeout=60_000)


@pytest.mark.parametrize(
    "text",
    [
        "The sailor who found the map smiled.\n\nThe fish café is small but busy.",
        "</svg></figcaption><script>alert(1)</script> <img src=x onerror=alert(2)> &amp; $style",
        "كتب الولد رسالة",
    ],
)
def test_text_is_drawn_and_can_be_downloaded(page, parser, validate, text):
    submit(page, text)
    expected = parser(text)
    assert page.locator("figure svg").count() == len(expected)
    assert page.locator(".word .form").all_text_contents() == [
        word.form for sentence in expected for word in sentence.words
    ]
    assert page.locator(".edge .label").all_text_contents() == [
        edge.label for sentence in expected for edge in sentence.edges
    ]
    assert page.locator("#figures :is(script, img)").count() == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CoNLL-U").click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert saved == "".join(sentence.to_conllu() for sentence in expected)
    validate(saved)


def test_an_error_is_shown_in_place_of_the_old_result(page):
    submit(page, "Take honey.")
    submit(page, "a" * 100_001)
    expect(page.get_by_role("status")).to_contain_text("over the limit of 100,000 bytes")
    expect(page.locator("#download")).to_be_hidden()
    expect(page.locator("#figures")).to_be_hidden()


def test_only_so_many_sentences_are_drawn(page):
    submit(page, "Honey\n\n" * 120)
    expect(page.get_by_role("status")).to_have_text("120 sentences; the first 100 are drawn")
    assert page.locator("figure").count() == 100
