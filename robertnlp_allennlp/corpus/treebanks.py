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

RELEASE = "2.8"  # of a source that names none
DOWNLOAD_URL = "https://raw.githubusercontent.com/UniversalDependencies"
WITHOUT_DEPS = frozenset({"French-Sequoia", "French-FQB"})
_SOURCE = re.compile(r"ud:(?:UD_)?([\w-]+)(?:@(\d{1,2}\.\d{1,2}))?/(train|dev|test)", re.ASCII)
_RELEASE_FOLDER = re.compile(r"\b(?:v|ud-?)(\d+\.\d+)$")
_PARTS_ON_GITHUB = {("Czech-PDT", RELEASE, "train"): ("-c", "-l", "-m", "-v")}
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
# What a treebank's files start with, by the language in its name.
_FILE_CODES = {language.name: code for code, language in LANGUAGES.items()} | {
    "Croatian": "hr",
    "Danish": "da",
    "German": "de",
    "Norwegian": "no",
    "Portuguese": "pt",
    "Romanian": "ro",
    "Slovenian": "sl",
    "Spanish": "es",
}


def resolve(source: str, *, need_deps: bool = False) -> list[Path]:
    """The CoNLL-U files of a split such as `ud:Arabic-PADT/train`, a file, a folder or a glob.

    A split comes from UD_ROOT if that is set, and is otherwise downloaded into the user's cache.
    It may name its release, as in `ud:English-EWT@2.16/train`.
    With `need_deps`, a French split is refused unless it has enhanced graphs.
    """
    if not source.startswith("ud:"):
        return _local_files(source)
    if not (match := _SOURCE.fullmatch(source)):
        raise UserError(
            f"{source}: expected ud:TREEBANK/SPLIT or ud:TREEBANK@RELEASE/SPLIT, with a release"
            " such as 2.16, and the split train, dev or test"
        )
    treebank, release, split = match.groups()
    files = []
    if root := os.environ.get("UD_ROOT"):
        folder = _release_folder(Path(root).expanduser(), treebank, release)
        files = _release_files(folder, treebank, release or RELEASE, split)
    if need_deps and treebank in WITHOUT_DEPS and not (files and _has_deps(files[0])):
        raise UserError(
            f"{treebank} has no enhanced graphs in UD releases; get the IWPT 2021 shared task's "
            "data from https://hdl.handle.net/11234/1-3728 and set UD_ROOT to its folder"
        )
    return files or _downloaded_files(treebank, release or RELEASE, split)


def release_of(folder: Path) -> str | None:
    """The release that a folder's name tells, as `ud-treebanks-v2.16` and `ud-2.8` do."""
    match = _RELEASE_FOLDER.search(folder.name)
    return match[1] if match else None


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


def _release_folder(root: Path, treebank: str, release: str | None) -> Path:
    """UD_ROOT itself, or the folder of a release in it or beside it.

    A source that names no release takes UD_ROOT for whichever it is. So does any other where the
    folder's name doesn't tell.
    """
    own = release_of(root.absolute()) or release_of(root.resolve())
    has_treebank = (root / f"UD_{treebank}").is_dir()
    if own and release in (None, own) or has_treebank and not release:
        return root
    near = (root.resolve().parent if own else root).glob("*")
    named = sorted(path for path in near if release_of(path) == (release or RELEASE))
    if folder := next(filter(Path.is_dir, named), None):
        return folder
    if own:
        raise MissingTreebank(
            f"UD_ROOT ({root}) is release {own}, and no folder beside it is named for {release};"
            f" set UD_ROOT to release {release}, or unset UD_ROOT to download it"
        )
    return root


def _release_files(root: Path, treebank: str, release: str, split: str) -> list[Path]:
    folder = root / f"UD_{treebank}"
    if not folder.is_dir():
        raise MissingTreebank(
            f"UD_ROOT ({root}) has no folder {folder.name}; set UD_ROOT to a UD release that has "
            f"it, or unset UD_ROOT to download release {release}"
        )
    files = _conllu_files(folder)
    for ending in (rf"-ud-{split}\.conllu$", rf"-ud-{split}-\w+\.conllu$"):  # whole, or in parts
        if found := [path for path in files if re.search(ending, uncompressed_name(path).name)]:
            return found
    raise MissingTreebank(f"UD_ROOT has no {split} split of {treebank}: none is in {folder}")


def _has_deps(path: Path) -> bool:
    first = next(read_conllu(path), None)
    return first is not None and bool(first.edges)


def _downloaded_files(treebank: str, release: str, split: str) -> list[Path]:
    code = next((code for code, entry in LANGUAGES.items() if treebank in entry.treebanks), None)
    if release != RELEASE:
        code = _FILE_CODES.get(treebank.partition("-")[0])
    if code is None or "-" not in treebank:
        known = "the shared task's treebanks" if release == RELEASE else "the treebanks"
        raise UserError(
            f"{treebank} is not one of {known} that are downloaded in release {release}; "
            "check its spelling, or set UD_ROOT to a UD release that has it"
        )
    base = os.environ.get("ROBERTNLP_UD_URL", DOWNLOAD_URL).rstrip("/")
    folder = cache_folder() / f"ud-{release}" / f"UD_{treebank}"
    stem = f"{code}_{treebank.partition('-')[2].lower()}-ud-{split}"
    parts = _PARTS_ON_GITHUB.get((treebank, release, split), ("",))
    files = [folder / f"{stem}{part}.conllu" for part in parts]
    for path in files:
        if not path.exists():
            _download_readme(_download(treebank, release, base, path), folder)
    return files


def _download_readme(address: str, folder: Path) -> None:
    """A model's card takes the treebank's licence from it, but training can do without."""
    for name in ("README.md", "README.txt"):
        if not any(folder.glob("README*")):
            with suppress(DownloadError), replacing(folder / name) as scratch:
                download(f"{address}/{name}", scratch)


def _download(treebank: str, release: str, base: str, path: Path) -> str:
    """Fetch one file, and return the address of its folder. A mirror may keep an old name."""
    for repository in dict.fromkeys([_RENAMED_ON_GITHUB.get(treebank, treebank), treebank]):
        address = f"{base}/UD_{repository}/r{release}"
        try:
            with replacing(path) as scratch:
                download(url := f"{address}/{path.name}", scratch)
                with scratch.open("rb") as file:
                    if file.read(1) not in (b"#", b"1"):  # such as a proxy's login page
                        raise DownloadError(f"could not download {url} (the answer is not CoNLL-U)")
            return address
        except DownloadError as error:
            failure = error
    raise type(failure)(f"{failure}; set UD_ROOT to a UD release instead")
