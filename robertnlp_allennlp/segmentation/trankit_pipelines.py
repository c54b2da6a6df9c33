"""Trankit's pretrained pipelines, from the Hugging Face hub, where its makers now keep them."""

import logging
import os
import zipfile
import zlib
from pathlib import Path

from robertnlp_allennlp.files.downloads import DownloadError, download

logger = logging.getLogger(__name__)

HUB = "https://huggingface.co"
_PIPELINES = "uonlp/trankit/resolve/main/models/v1.0.0"


def download_pipeline(folder: Path) -> None:
    """Fill `CACHE/EMBEDDING/LANGUAGE`, and mark it as complete, as Trankit itself would."""
    from robertnlp_allennlp.files.scratch import scratch_folder

    language, hub = folder.name, os.environ.get("HF_ENDPOINT", HUB).rstrip("/")
    url = f"{hub}/{_PIPELINES}/{folder.parent.name}/{language}.zip"
    logger.warning("downloading Trankit's %s pipeline into %s", language, folder.parent)
    with scratch_folder(folder.parent) as scratch:
        download(url, scratch / "pipeline.zip")
        try:
            with zipfile.ZipFile(scratch / "pipeline.zip") as archive:
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error):
            raise DownloadError(f"could not download {url} (it is no whole zip file)") from None
    (folder / f"{language}.downloaded").touch()
