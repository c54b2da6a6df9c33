"""A package of the built-in model that passes for a multilingual one."""

import json
from pathlib import Path

from drawing.glyphs import LANGUAGES

from robertnlp_allennlp.model import layout
from robertnlp_allennlp.model.locating import BUILT_IN_FOLDER

# The network has an embedding for one style, so only the first can parse.
STYLES = {"First-sv": "sv"} | {f"Copy-{code}": code for code in LANGUAGES}


def install_multilingual(site: Path) -> Path:
    """The model's folder. It is installed for a process that has `site` on its path.

    It never writes the tag NNP, which tells its answers from the built-in model's. Its name puts
    it before any other installed model.
    """
    (package := site / "a_copy").mkdir(parents=True)
    for file in BUILT_IN_FOLDER.iterdir():
        if file.is_file() and file.name != layout.DESCRIPTION:
            (package / file.name).write_bytes(file.read_bytes())
    for number in range(len(STYLES)):
        (folder := layout.style_folder(package, number)).mkdir(parents=True)
        for file in layout.style_folder(BUILT_IN_FOLDER, 0).iterdir():
            (folder / file.name).symlink_to(file)
    header = json.loads((BUILT_IN_FOLDER / layout.DESCRIPTION).read_bytes())
    header["card"]["name"] = "multilingual"
    header["inventory"]["styles"] = list(STYLES)
    header["inventory"]["xpos"] = [f"COPY-{tag}" for tag in header["inventory"]["xpos"]]
    header |= {"languages": list(STYLES.values()), "checksums": layout.checksums_of(package)}
    (package / layout.DESCRIPTION).write_text(json.dumps(header))
    (metadata := site / "a_copy-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: a_copy\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[robertnlp.models]\na_copy = a_copy\n")
    return package
