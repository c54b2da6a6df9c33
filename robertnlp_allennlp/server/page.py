"""The server's one page. Its style and script are inline, and its policy allows nothing else."""

import base64
import hashlib
import tomllib
from importlib.resources import files
from operator import itemgetter
from string import Template

from robertnlp_allennlp.drawing.page import key, style_sheet
from robertnlp_allennlp.drawing.svg import escape
from robertnlp_allennlp.parsing.language import ENGLISH
from robertnlp_allennlp.server.catalogue import Catalogue

_SCRIPTS = ("explanations.js", "requests.js", "form.js")


def render_page(catalogue: Catalogue) -> tuple[str, str]:
    """The page, and its Content-Security-Policy."""
    script = "".join(map(_resource, _SCRIPTS))
    languages = len(catalogue.languages)
    examples = tomllib.loads(_resource("examples.toml"))
    page = Template(_resource("page.html")).substitute(
        model=escape(f"{languages} languages" if languages > 1 else catalogue.name),
        style=style_sheet() + _resource("page.css"),
        languages=_language_choice(catalogue),
        example_language=escape(_example_language(catalogue)),
        examples="".join(
            _buttons(examples["texts"].get(code, {}), f' data-language="{escape(code)}"')
            for code in catalogue.languages
        ),
        patterns=_buttons(examples["patterns"]),
        key=key(["matched"]),
        script=script,
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return page, policy


def _resource(name: str) -> str:
    return (files("robertnlp_allennlp.server") / "assets" / name).read_text(encoding="utf-8")


def _language_choice(catalogue: Catalogue) -> str:
    """The options of the list of languages. The one that is selected is the server's default."""
    choices = sorted(catalogue.languages.items(), key=itemgetter(1))
    selected = "" if catalogue.detects else catalogue.default_language or ""
    if not selected:
        choices.insert(0, ("", "Detect from the text" if catalogue.detects else "The model's own"))
    return "".join(
        f'<option value="{escape(code)}"{" selected" * (code == selected)}>{escape(name)}</option>'
        for code, name in choices
    )


def _example_language(catalogue: Catalogue) -> str:
    """That of the examples while none is chosen: the page's own, if the server would detect it."""
    if catalogue.detects and ENGLISH in catalogue.languages:
        return ENGLISH
    return catalogue.default_language or ""


def _buttons(values: dict[str, str], more: str = "") -> str:
    return "".join(
        f'<button type="button" value="{escape(value)}"{more}>{escape(label)}</button>\n'
        for label, value in values.items()
    )
