"""Rebuilds the two built-in enhancers, in place.

    python scripts/build_enhancers.py universal UD_2.16_FOLDER
    python scripts/build_enhancers.py english UD_2.8_FOLDER

Run both after any change to the rules or the features of `robertnlp_allennlp/enhancing/`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from robertnlp_allennlp.enhancing.lexicon import DATA
from robertnlp_allennlp.enhancing.universal import fit_universal
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.locating import BUILT_IN_FOLDER
from robertnlp_allennlp.model.stored import StoredModel, write_parts
from robertnlp_allennlp.model.style import Style

# All are under CC BY-SA 4.0, and are credited in the NOTICE beside the enhancer's files.
UNIVERSAL_SOURCES = {
    "Czech-CAC": ["dev"],
    "Czech-CLTT": ["train", "dev"],
    "Dutch-Alpino": ["dev"],
    "Dutch-LassySmall": ["dev"],
    "English-EWT": ["train"],
    "Finnish-TDT": ["dev"],
    "Latvian-LVTB": ["dev"],
    "Lithuanian-ALKSNIS": ["dev"],
    "Swedish-Talbanken": ["dev"],
}


def read(root: Path, treebank: str, splits: list[str]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for split in splits:
        paths = sorted(root.glob(f"UD_{treebank}/*-ud-{split}.conllu"))
        if not paths:
            raise SystemExit(f"{root} has no {split} split of {treebank}")
        sentences += read_conllu(paths[0])
    return sentences


def build_universal(root: Path) -> None:
    fit_universal(read(root, *source) for source in UNIVERSAL_SOURCES.items()).save(DATA)


def build_english(root: Path) -> None:
    """The calibration belongs to the model's network, so it stays as it is."""
    model = StoredModel(BUILT_IN_FOLDER)
    style = model.style(0)
    assert style.enhancer is not None
    learned = Style.learn(read(root, "English-EWT", ["train"]), {"guidelines": True})
    assert learned.enhancer is not None
    style.enhancer = replace(learned.enhancer, calibration=style.enhancer.calibration)
    style.relexicalizer, style.tagset = learned.relexicalizer, learned.tagset
    # Release 2.8 tags "when" and "how" as SCONJ with a PronType, which the validator now refuses.
    features = style.tagset.upos_feats
    features["SCONJ"] = [bundle for bundle in features["SCONJ"] if "PronType" not in bundle]
    write_parts(BUILT_IN_FOLDER, model.description, model.wordpieces(), [style])


def main() -> None:
    builders = {"universal": build_universal, "english": build_english}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("enhancer", choices=builders)
    parser.add_argument("root", type=Path, help="a UD release")
    options = parser.parse_args()
    builders[options.enhancer](options.root)


if __name__ == "__main__":
    main()
