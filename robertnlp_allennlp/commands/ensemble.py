"""`robertnlp ensemble`: the small file that makes several models one."""

import argparse
import json
import os
import shutil
from pathlib import Path

from robertnlp_allennlp.corpus.parsed import read_parsed
from robertnlp_allennlp.corpus.treebanks import resolve
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.writing import open_output, replacing
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.labels.scheme import LabelScheme
from robertnlp_allennlp.model.ensembles import find_members, is_ensemble
from robertnlp_allennlp.model.layout import FORMAT_VERSION
from robertnlp_allennlp.model.locating import is_path
from robertnlp_allennlp.model.stored import StoredModel


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("members", nargs="+", metavar="MODEL", help="the first supplies the style")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a file ending in .json")
    parser.add_argument(
        "--treebank",
        nargs="+",
        action="extend",
        metavar="SOURCE",
        help="fit one transducer on these files, instead of using the first member's",
    )


def run(options: argparse.Namespace) -> int:
    output: Path = options.output
    if not is_ensemble(output):
        raise UserError(f"{output}: the name of an ensemble's file ends in .json")
    members = find_members(options.members, within=(output.resolve(),))
    first, *_ = [StoredModel(path) for path in members.paths]
    home = output.resolve().parent
    listing = {
        "format_version": FORMAT_VERSION,
        "members": [
            os.path.relpath(Path(member).resolve(), home) if is_path(member) else member
            for member in options.members
        ],
    }
    if options.treebank:
        paths = [path for source in options.treebank for path in resolve(source, need_deps=True)]
        sentences = [sentence for path in paths for sentence in read_parsed(path)]
        lemmas = first.style(0).relexicalizer.lemmas
        relexicalizer = Relexicalizer.fit(sentences, LabelScheme.learn(sentences), lemmas=lemmas)
        transducer = output.with_suffix(".transducer")
        with replacing(transducer) as scratch:
            scratch.mkdir()
            relexicalizer.save(scratch)
            shutil.rmtree(transducer, ignore_errors=True)
        listing["transducer"] = transducer.name
    with open_output(output) as stream:
        print(json.dumps(listing, indent=2), file=stream)
    return 0
