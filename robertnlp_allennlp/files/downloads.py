"""Downloads that are tried again when they fail, and are kept only when they are whole."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from robertnlp_allennlp.errors import UserError

ATTEMPTS = 4
FIRST_PAUSE = 1.0  # seconds; each further one is twice as long
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


class DownloadError(UserError):
    """A file could not be fetched."""


class NotFound(DownloadError):
    """The server says that it has no such file."""


def download(url: str, path: Path) -> None:
    """Write the file at `url` to `path`, which should be a scratch path."""
    import requests

    for attempt in range(ATTEMPTS):
        if attempt:
            time.sleep(FIRST_PAUSE * 2 ** (attempt - 1))
        try:
            with requests.get(url, stream=True, timeout=60) as response:
                if response.ok:
                    _save(response.iter_content(1 << 16), path, public_url(url).rpartition("/")[2])
                    return
                cause = f"HTTP status {response.status_code}"
                if response.status_code == 404:
                    raise NotFound(f"could not download {public_url(url)} ({cause})")
                if response.status_code not in _WORTH_RETRYING:
                    break
        except requests.RequestException as error:  # a body that is cut short too, in urllib3 2
            cause = f"the connection failed: {type(error).__name__}"
    raise DownloadError(f"could not download {public_url(url)} ({cause})")


def public_url(url: str) -> str:
    """The address without a password or a query, which may hold a token."""
    return re.sub(r"(?<=://)[^/]*@", "", url.partition("?")[0])


def _save(chunks: Iterable[bytes], path: Path, name: str) -> None:
    with path.open("wb") as file, tqdm(desc=name, unit="B", unit_scale=True, disable=None) as bar:
        for chunk in chunks:
            bar.update(file.write(chunk))
