"""The examples and links of the README and the docs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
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
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in text.lower()


def test_the_table_of_the_papers_sections_names_real_files():
    rows = re.findall(r"(?m)^\| (?:\d|Table).*", (REPOSITORY / "docs" / "paper.md").read_text())
    assert rows
    for *_, code, tests, _ in (row.split("|") for row in rows):
        for folder, cell in (("robertnlp_allennlp", code), ("tests", tests)):
            assert all(
                (REPOSITORY / folder / name).exists() for name in re.findall("`(.+?)`", cell)
            )
