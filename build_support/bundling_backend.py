"""Setuptools' build backend, with AllenNLP added to every wheel, editable ones included.

AllenNLP can't be an ordinary dependency, because its own pins no longer install. With the setting
`parse-only=true`, a wheel lacks it and the requirements that go with it. See docs/installation.md.
"""

import base64
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403 (the other hooks stay as they are)

# Without these two, an installer reads the requirements from the finished wheel.
del prepare_metadata_for_build_wheel, prepare_metadata_for_build_editable  # noqa: F821

ROOT = Path(__file__).parent.parent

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


def allennlp_files(wheel: Path) -> dict[str, bytes]:
    """The `allennlp` package with its licence, by each file's name in a wheel."""
    with ZipFile(wheel) as source:
        files = {n: source.read(n) for n in source.namelist() if n.startswith("allennlp/")}
        files["allennlp/LICENSE"] = source.read(f"allennlp-{VERSION}.dist-info/LICENSE")
    return files | {"allennlp/__init__.py": INIT.encode()}


def configurations() -> dict[str, bytes]:
    paths = sorted((ROOT / "training_configs").glob("*sonnet"))
    return {f"robertnlp_allennlp/training_configs/{path.name}": path.read_bytes() for path in paths}


def for_parsing_only(metadata: bytes) -> bytes:
    """A wheel's METADATA without what only a complete installation requires."""
    names = re.findall(rb"(?m)^[\w.-]+", (ROOT / "requirements" / "complete.txt").read_bytes())
    return re.sub(rb"(?m)^Requires-Dist: (%s)[<>=][^;\n]*\n" % b"|".join(names), b"", metadata)


def rewrite(wheel: Path, added: dict[str, bytes], *, parse_only: bool = False) -> None:
    """Add files to `wheel`, and write its RECORD anew."""
    with ZipFile(wheel) as source:
        files = added | {name: source.read(name) for name in source.namelist()}
    (record,) = (name for name in files if name.endswith(".dist-info/RECORD"))
    del files[record]
    if parse_only:
        metadata = record.replace("RECORD", "METADATA")
        files[metadata] = for_parsing_only(files[metadata])
    files[record] = b"".join(_record_line(*entry) for entry in files.items())
    files[record] += f"{record},,\n".encode()
    with ZipFile(wheel, "w", ZIP_DEFLATED) as target:
        for name, content in files.items():
            target.writestr(name, content)


def _record_line(name: str, content: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n".encode()


def _finish(wheel: Path, settings: dict[str, Any] | None, added: dict[str, bytes]) -> str:
    choice = (settings or {}).get("parse-only", "false")
    if choice not in ("true", "false"):
        raise SystemExit(f"The setting parse-only is true or false, not {choice!r}.")
    if choice == "false":
        with tempfile.TemporaryDirectory() as folder:
            added = added | allennlp_files(download_allennlp(Path(folder)))
    rewrite(wheel, added, parse_only=choice == "true")
    return wheel.name


def build_wheel(  # type: ignore[no-redef]
    wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None
) -> str:
    name = build_meta.build_wheel(wheel_directory, config_settings, metadata_directory)
    return _finish(Path(wheel_directory, name), config_settings, configurations())


def build_editable(  # type: ignore[no-redef]
    wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None
) -> str:
    name = build_meta.build_editable(wheel_directory, config_settings, metadata_directory)
    return _finish(Path(wheel_directory, name), config_settings, {})
