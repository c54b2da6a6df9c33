"""From the name of a model to its place on disk: built in, a path, a package, the hub or a URL."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import fingerprint, is_sealed, seal
from robertnlp_allennlp.files.downloads import download, public_url
from robertnlp_allennlp.files.paths import StrPath, cache_folder
from robertnlp_allennlp.files.writing import replacing
from robertnlp_allennlp.model import layout
from robertnlp_allennlp.model.stored import StoredModel

BUILT_IN = "en"
BUILT_IN_FOLDER = Path(__file__).parent.parent / "models" / BUILT_IN
ENTRY_POINTS = "robertnlp.models"
_HUB = re.compile(r"hf:(?://)?(?P<repository>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>.+))?")
_URL = re.compile(r"https?://")


def installed_models() -> dict[str, Path]:
    """The folder of each installed model by its name, with the built-in one first.

    A model's package is only found, and not imported.
    """
    from importlib.metadata import entry_points

    folders = {BUILT_IN: BUILT_IN_FOLDER}
    for entry in sorted(entry_points(group=ENTRY_POINTS)):
        if (spec := find_spec(entry.module)) and spec.submodule_search_locations:
            folders.setdefault(entry.name, Path(next(iter(spec.submodule_search_locations))))
    return folders


def is_path(name: StrPath, home: Path = Path()) -> bool:
    """Whether a model's name is that of a file or a folder, starting from `home`."""
    return not isinstance(name, str) or (name != BUILT_IN and os.path.exists(home / name))


def locate(name: StrPath, home: Path = Path()) -> Path:
    """Where a model is, once it is fetched. Only a name that says so reaches the network."""
    if is_path(name, home):
        return home / name
    name = str(name)
    if name == BUILT_IN:
        return BUILT_IN_FOLDER
    if match := _HUB.fullmatch(name):
        return _from_hub(match["repository"], match["revision"])
    if _URL.match(name):
        return _from_url(name)
    if name in (installed := installed_models()):
        return installed[name]
    raise UserError(
        f"{home / name}: no such model; name a file, a folder, an installed model"
        f" ({', '.join(installed)}), hf:OWNER/NAME or a URL"
    )


def _from_url(url: str) -> Path:
    """An address is fetched once, and again only if the copy has changed in the cache."""
    path = cache_folder() / "downloads" / f"{fingerprint(url)}.tar.gz"
    if is_sealed(path):
        return path
    with replacing(path) as scratch:
        download(url, scratch)
        try:
            StoredModel(scratch)
        except UserError as error:  # what is no model is not kept
            raise UserError(str(error).replace(str(scratch), public_url(url))) from None
    seal(path)
    return path


def _from_hub(repository: str, revision: str | None) -> Path:
    """The hub's client keeps a folder up to date, and falls back on it without a network.

    It is a plain folder, since ONNX Runtime follows no link out of a model's own.
    """
    from huggingface_hub import snapshot_download

    folder = cache_folder() / "hub" / repository / fingerprint(revision)[:8]
    wanted = [layout.ARCHIVE, layout.DESCRIPTION, layout.TRAINING_CONFIG, *layout.CHECKED_FILES]

    def fetch(anew: bool) -> None:
        try:
            snapshot_download(
                repository,
                revision=revision,
                local_dir=folder,
                allow_patterns=wanted,
                force_download=anew,
            )
        except Exception as error:  # the client raises its own, its HTTP library's and OSError
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise UserError(f"could not download hf:{repository} ({cause})") from None

    was_cached = folder.exists()
    fetch(anew=False)
    if was_cached:
        try:
            StoredModel(folder)
        except UserError:
            fetch(anew=True)
    return folder
