"""Setuptools' build backend, with AllenNLP added to every wheel, editable ones included.

AllenNLP can't be an ordinary dependency, because its own pins no longer install. See
docs/installation.md.
"""

import base64
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403 (the other hooks stay as they are)

VERSION = "2.10.1"
SHA256 = "d840f2cb285ded77f48fbe5c8f52fe955dc48d4462cae2baf4668eca10dd42fb"
INIT = """\
# Changed by robertnlp_allennlp. Every other file in this folder is AllenNLP's own, unchanged.
import robertnlp_allennlp.compatibility

robertnlp_allennlp.compatibility.install()

from allennlp.version import VERSION as __version__
"""


def download_allennlp(folder: Path) -> Path:
    """Fetch the pinned wheel alone, from the index that pip or uv's environment names."""
    requirements = folder / "requirements.txt"
    requirements.write_text(f"allennlp=={VERSION} --hash=sha256:{SHA256}\n")
    environment = {
        **os.environ,
        "PIP_REQUIRE_VIRTUALENV": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    if index := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        environment.setdefault("PIP_INDEX_URL", index)
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    command += ["--only-binary", ":all:", "--dest", str(folder), "-r", str(requirements)]
    if subprocess.run(command, env=environment).returncode:
        raise SystemExit(
            f"Could not download the wheel of AllenNLP {VERSION}. Name an index that has it in "
            "PIP_INDEX_URL, or a folder that holds it in PIP_FIND_LINKS."
        )
    return next(folder.glob("allennlp-*.whl"))


def bundle(wheel: Path, allennlp_wheel: Path) -> None:
    """Rewrite `wheel` with the `allennlp` package and its licence, and list them in RECORD."""
    with ZipFile(allennlp_wheel) as source:
        added = {n: source.read(n) for n in source.namelist() if n.startswith("allennlp/")}
        added["allennlp/LICENSE"] = source.read(f"allennlp-{VERSION}.dist-info/LICENSE")
    added["allennlp/__init__.py"] = INIT.encode()
    with ZipFile(wheel) as source:
        own = [(member, source.read(member)) for member in source.infolist()]
    with ZipFile(wheel, "w", ZIP_DEFLATED) as target:
        for name, content in added.items():
            target.writestr(name, content)
        for member, content in own:
            if member.filename.endswith(".dist-info/RECORD"):
                content = b"".join(_record_line(*entry) for entry in added.items()) + content
            target.writestr(member, content)


def _record_line(name: str, content: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n".encode()


def _with_allennlp(wheel_directory: str, wheel_name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        bundle(Path(wheel_directory, wheel_name), download_allennlp(Path(folder)))
    return wheel_name


def build_wheel(wheel_directory: str, *arguments: Any, **options: Any) -> str:  # type: ignore[no-redef]
    name = build_meta.build_wheel(wheel_directory, *arguments, **options)
    return _with_allennlp(wheel_directory, name)


def build_editable(wheel_directory: str, *arguments: Any, **options: Any) -> str:  # type: ignore[no-redef]
    name = build_meta.build_editable(wheel_directory, *arguments, **options)
    return _with_allennlp(wheel_directory, name)
