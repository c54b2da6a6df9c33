"""Text in every language that has examples, and the characters that Chromium draws as boxes."""

import shutil
import subprocess
import tomllib
from functools import cache
from importlib.resources import files

import pytest
import regex

EXAMPLES = tomllib.loads(
    (files("robertnlp_allennlp.server") / "assets" / "examples.toml").read_text("utf-8")
)
# Letters and signs beyond ASCII, each as a word, since a word's start decides on its font.
_SIGNS = {
    "ar": "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچڤگ٠٩،؛؟٪",
    "bg": "ъьщюяѝ„“",
    "cs": "áčďéěíňóřšťúůýž",
    "da": "æøå»«",
    "de": "äöüßẞ‚‘€",
    "en": "–—…’£",
    "es": "áéíñóúü¿¡ºª",
    "et": "õäöüšž",
    "fi": "äöåšž",
    "fr": "àâæçèéêëîïôœùûüÿ",
    "hr": "čćđšžǆǉǌ",
    "it": "àèéìòù",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "nb": "æøåòô",
    "nl": "ëïéĳ",
    "pl": "ąćęłńóśźż",
    "pt": "ãõâêôàç",
    "ro": "ăâîșțşţ",
    "ru": "ёъыэй№₽",
    "sk": "äĺľôŕ",
    "sl": "čšž",
    "sv": "åäöé",
    "ta": [
        *"அஆஇஈஉஊஎஏஐஒஓஔஃ௧௰₹",
        *(letter + sign for letter in "கஙசஞடணதநபமயரலவழளறனஜஷஸஹ" for sign in "ாீௌ்"),
    ],
    "uk": "ґєіїʼ₴",
}
LANGUAGES = sorted(_SIGNS)


def sample(language):
    """The words of a language's examples, and its signs in both cases."""
    signs = dict.fromkeys(case for sign in _SIGNS[language] for case in (sign, sign.upper()))
    return [*" ".join(EXAMPLES["texts"][language].values()).split(), *signs]


def require_noto():
    if not shutil.which("fc-list") or not _characters("Noto Sans Tamil"):
        pytest.skip("the Noto fonts are not installed")


@cache
def _characters(family):
    """The characters that a font has, according to fontconfig."""
    listed = subprocess.check_output(["fc-list", "--format", "%{charset} ", family], text=True)
    ranges = ([int(end, 16) for end in part.split("-")] for part in listed.split())
    return {chr(code) for ends in ranges for code in range(ends[0], ends[-1] + 1)}


def boxes(page, selector):
    """The selected elements' characters beyond ASCII that are in none of the fonts in use."""
    page.add_style_tag(content="figure { content-visibility: visible !important }")
    texts = page.eval_on_selector_all(
        selector, "(all) => all.map((each) => each.getBoundingClientRect() && each.textContent)"
    )
    assert texts
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": selector})["nodeIds"]
    missing = set()
    for node, text in zip(nodes, texts, strict=True):
        if visible := set(regex.findall(r"[^\p{ASCII}\p{C}\p{Z}]", text)):
            fonts = session.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
            missing |= visible.difference(*(_characters(font["familyName"]) for font in fonts))
    session.detach()
    return missing
