"""The shared task's languages and treebanks, and the files that a source of sentences names."""

import glob
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.downloads import DownloadError, download
from robertnlp_allennlp.files.paths import STANDARD_STREAM, cache_folder, uncompressed_name
from robertnlp_allennlp.files.reading import read_lines
from robertnlp_allennlp.files.writing import replacing
from robertnlp_allennlp.graphs.conllu_format import read_conllu

RELEASE = "2.8"
DOWNLOAD_URL = "https://raw.githubusercontent.com/UniversalDependencies"
WITHOUT_DEPS = frozenset({"French-Sequoia", "French-FQB"})
_SOURCE = re.compile(r"ud:(?:UD_)?([\w-]+)/(train|dev|test)")
_PARTS_ON_GITHUB = {("Czech-PDT", "train"): ("-c", "-l", "-m", "-v")}
_RENAMED_ON_GITHUB = {"Czech-PDT": "Czech-PDTC"}  # the old releases keep their tags and file names


class MissingTreebank(UserError):
    """UD_ROOT lacks a treebank, or one of its splits."""


@dataclass(frozen=True)
class Language:
    """A language of the IWPT 2021 shared task.

    `treebanks` holds all that it was tested on, each with its number of members in the paper's
    ensemble (Table 4). `paper_elas` is that ensemble's test score from raw text (Table 5).
    """

    code: str
    name: str
    paper_elas: float
    treebanks: dict[str, int]

    def member_treebanks(self, count: int) -> list[str]:
        """The treebank of each member. Five give Table 4, and more members only extend the list."""
        shares = [(turn / n, name) for name, n in self.treebanks.items() for turn in range(n)]
        shares.sort(key=lambda share: share[0])
        return [shares[number % len(shares)][1] for number in range(count)]


LANGUAGES = {
    entry["code"]: Language(**entry)
    for entry in json.loads(Path(__file__).with_suffix(".json").read_bytes())
}


def resolve(source: str, *, need_deps: bool = False) -> list[Path]:
    """The CoNLL-U files of a split such as `ud:Arabic-PADT/train`, a file, a folder or a glob.

    A split comes from UD_ROOT if that is set, and is otherwise downloaded into the user's cache.
    With `need_deps`, a French split is refused unless it has enhanced graphs.
    """
    if not source.startswith("ud:"):
        return _local_files(source)
    if not (match := _SOURCE.fullmatch(source)):
        raise UserError(f"{source}: expected ud:TREEBANK/SPLIT, with the split train, dev or test")
    treebank, split = match.groups()
    root = os.environ.get("UD_ROOT")
    files = _release_files(Path(root).expanduser(), treebank, split) if root else []
    if need_deps and treebank in WITHOUT_DEPS and not (files and _has_deps(files[0])):
        raise UserError(
            f"{treebank} has no enhanced graphs in UD releases; get the IWPT 2021 shared task's "
            "data from https://hdl.handle.net/11234/1-3728 and set UD_ROOT to its folder"
        )
    return files or _downloaded_files(treebank, split)


def raw_text(gold: Path) -> str:
    """The text of a treebank file: the `.txt` beside it, or else what its tokens spell."""
    beside = uncompressed_name(gold).with_suffix(".txt")
    if beside.is_file():
        return "".join(line for _, line in read_lines(beside))
    parts = []
    for sentence in read_conllu(gold, "words"):
        parts += ["\n\n" if sentence.opens_paragraph else " ", sentence.spelled_text()]
    return "".join(parts[1:]) + "\n"


def _local_files(source: str) -> list[Path]:
    path = Path(source).expanduser()
    if path.is_dir():
        if not (files := _conllu_files(path)):
            raise UserError(f"{source}: the folder has no .conllu files")
        return files
    if source == STANDARD_STREAM or path.exists():
        return [path]
    if not (matches := sorted(filter(os.path.isfile, glob.glob(str(path), recursive=True)))):
        raise UserError(f"{source}: no such file")
    return [Path(match) for match in matches]


def _conllu_files(folder: Path) -> list[Path]:
    """Visible CoNLL-U files by name. One that is there both plain and compressed counts once."""
    files: dict[Path, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if uncompressed_name(path).suffix == ".conllu" and path.is_file():
            files.setdefault(uncompressed_name(path), path)
    return list(files.values())


def _release_files(root: Path, treebank: str, split: str) -> list[Path]:
    folder = root / f"UD_{treebank}"
    if not folder.is_dir():
        raise MissingTreebank(
            f"UD_ROOT ({root}) has no folder {folder.name}; set UD_ROOT to a UD release that has "
            f"it, or unset UD_ROOT to download release {RELEASE}"
        )
    files = _conllu_files(folder)
    for ending in (rf"-ud-{split}\.conllu$", rf"-ud-{split}-\w+\.conllu$"):  # whole, or in parts
        if found := [path for path in files if re.search(ending, uncompressed_name(path).name)]:
            return found
    raise MissingTreebank(f"UD_ROOT has no {split} split of {treebank}: none is in {folder}")


def _has_deps(path: Path) -> bool:
    first = next(read_conllu(path), None)
    return first is not None and bool(first.edges)


def _downloaded_files(treebank: str, split: str) -> list[Path]:
    code = next((code for code, entry in LANGUAGES.items() if treebank in entry.treebanks), None)
    if code is None:
        raise UserError(
            f"{treebank} is not one of the shared task's treebanks, which alone are downloaded; "
            "check its spelling, or set UD_ROOT to a UD release that has it"
        )
    base = os.environ.get("ROBERTNLP_UD_URL", DOWNLOAD_URL).rstrip("/")
    folder = cache_folder() / f"ud-{RELEASE}" / f"UD_{treebank}"
    stem = f"{code}_{treebank.partition('-')[2].lower()}-ud-{split}"
    parts = _PARTS_ON_GITHUB.get((treebank, split), ("",))
    files = [folder / f"{stem}{part}.conllu" for part in parts]
    for path in files:
        if not path.exists():
            _download_readme(_download(treebank, base, path), folder)
    return files


def _download_readme(address: str, folder: Path) -> None:
    """A model's card takes the treebank's licence from it, but training can do without."""
    for name in ("README.md", "README.txt"):
        if not any(folder.glob("README*")):
            with suppress(DownloadError), replacing(folder / name) as scratch:
                download(f"{address}/{name}", scratch)


def _download(treebank: str, base: str, path: Path) -> str:
    """Fetch one file, and return the address of its folder. A mirror may keep an old name."""
    for repository in dict.fromkeys([_RENAMED_ON_GITHUB.get(treebank, treebank), treebank]):
        address = f"{base}/UD_{repository}/r{RELEASE}"
        try:
            with replacing(path) as scratch:
                download(url := f"{address}/{path.name}", scratch)
                with scratch.open("rb") as file:
                    if file.read(1) not in (b"#", b"1"):  # such as a proxy's login page
                        raise DownloadError(f"could not download {url} (the answer is not CoNLL-U)")
            return address
        except DownloadError as error:
            failure = error
    raise UserError(f"{failure}; set UD_ROOT to a UD release instead")
