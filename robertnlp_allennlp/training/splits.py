"""The splits `learn` and `check`, which suit any treebank, whether or not it has a train split."""

from robertnlp_allennlp.corpus.treebanks import MissingTreebank, resolve
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.downloads import NotFound
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence

_HELD_BACK = 10  # one part in so many
_RUN = 10  # sentences that stay together, so that the held-back ones come from all over the file


def read_source(source: str) -> list[Sentence]:
    """The sentences of anything that `resolve` takes, or of a `learn` or `check` split.

    Those are `train` and `dev` where both exist. Otherwise they divide the one that does.
    """
    treebank, _, split = source.rpartition("/")
    if not source.startswith("ud:") or split not in ("learn", "check"):
        return _read(source)
    found, errors = [], []
    for each in (f"{treebank}/train", f"{treebank}/dev"):
        try:
            resolve(each)
            found.append(each)
        except (MissingTreebank, NotFound) as error:  # a failed download is no missing split
            errors.append(error)
    if not found:
        raise errors[0]
    if not errors:
        return _read(found[split == "check"])
    return [
        sentence
        for number, sentence in enumerate(_read(found[0]))
        if (number // _RUN % _HELD_BACK == _HELD_BACK // 2) == (split == "check")
    ]


def _read(source: str) -> list[Sentence]:
    sentences = []
    for path in resolve(source):
        if not (own := list(read_conllu(path))):
            raise UserError(f"{path}: has no sentences")
        sentences += own
    return sentences
