"""The examples and links of the README and the docs."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import robertnlp_allennlp
from robertnlp_allennlp.decoding.settings import DecoderSettings
from robertnlp_allennlp.labels.settings import LabelSettings

REPOSITORY = Path(__file__).parent.parent
PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted((REPOSITORY / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)
NEED_ANOTHER_PROCESS = {"trankit.md", "server.md"}  # their own tests make the same calls


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        pytest.param(*example, id=page.name)
        for page in PAGES
        if page.name not in NEED_ANOTHER_PROCESS
        for example in EXAMPLE.findall(page.read_text("utf-8"))
    ],
)
def test_a_python_example_runs(code, expected):
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY, text=True)
    assert printed == expected if expected else printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / target).read_text("utf-8")
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in text.lower().replace("'", "")


def test_the_table_of_the_papers_sections_names_real_files():
    rows = re.findall(r"(?m)^\| (?:\d|Table).*", (REPOSITORY / "docs" / "paper.md").read_text())
    assert rows
    for *_, code, tests, _ in (row.split("|") for row in rows):
        for folder, cell in (("robertnlp_allennlp", code), ("tests", tests)):
            assert all(
                (REPOSITORY / folder / name).exists() for name in re.findall("`(.+?)`", cell)
            )


def test_the_api_reference_is_current_and_has_every_public_name():
    script = runpy.run_path(REPOSITORY / "scripts" / "api_reference.py")
    assert script["PAGE"].read_text("utf-8") == script["page"]()
    assert set(robertnlp_allennlp.__all__) <= set(re.findall(r"### (\w+)", script["page"]()))


def test_every_setting_is_documented():
    page = (REPOSITORY / "docs" / "parsing.md").read_text("utf-8").partition("## Settings")[2]
    settings = {*vars(DecoderSettings()), *vars(LabelSettings())}
    assert set(re.findall(r"(?m)^\| `(\w+)`", page)) == settings
