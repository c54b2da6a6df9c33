"""The build and the scripts. No test here reaches a package index."""

import ast
import base64
import configparser
import csv
import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import distribution, distributions, packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

REPOSITORY = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def backend():
    return runpy.run_path(REPOSITORY / "build_support" / "bundling_backend.py")


def requirements(*extras, parts=("parse", "complete")):
    setup = configparser.ConfigParser()
    setup.read(REPOSITORY / "setup.cfg")
    lists = [(REPOSITORY / "requirements" / f"{name}.txt").read_text() for name in parts]
    lists += [setup["options.extras_require"][extra] for extra in extras]
    return [Requirement(line) for line in "\n".join(lists).splitlines() if line and line[0] != "#"]


def write_wheel(path, files):
    with ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return path


def test_bundling_adds_allennlp_with_its_licence_and_a_true_record(backend, tmp_path):
    wheel = write_wheel(tmp_path / "own.whl", {"own.dist-info/RECORD": "own.dist-info/RECORD,,\n"})
    files = {
        "allennlp/__init__.py": "import spacy",
        "allennlp/nn/util.py": "size = 1",
        "allennlp-2.10.1.dist-info/LICENSE": "terms",
        "allennlp-2.10.1.dist-info/METADATA": "Requires-Dist: torch (<1.13.0)",
    }
    backend["rewrite"](
        wheel, backend["allennlp_files"](write_wheel(tmp_path / "allennlp.whl", files))
    )
    with ZipFile(wheel) as result:
        content = {name: result.read(name) for name in result.namelist()}
    assert content["allennlp/LICENSE"] == b"terms"
    assert content["allennlp/nn/util.py"] == b"size = 1"
    assert b"compatibility.install()" in content["allennlp/__init__.py"]
    record = list(csv.reader(content["own.dist-info/RECORD"].decode().splitlines()))
    assert [row[0] for row in record] == list(content)
    assert len(record) == 4
    for name, digest, size in record[:-1]:
        decoded = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert (decoded, int(size)) == (hashlib.sha256(content[name]).digest(), len(content[name]))


def test_another_wheel_under_allennlps_name_is_refused(backend, tmp_path, monkeypatch, capfd):
    (links := tmp_path / "links").mkdir()
    write_wheel(links / "allennlp-2.10.1-py3-none-any.whl", {"allennlp/__init__.py": ""})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(links))
    with pytest.raises(SystemExit, match="Could not download"):
        backend["download_allennlp"](tmp_path)
    assert backend["SHA256"] in capfd.readouterr().err


def test_the_installed_allennlp_is_the_bundled_one():
    import allennlp

    assert allennlp.__version__ == "2.10.1"
    assert "Apache License" in Path(allennlp.__file__).with_name("LICENSE").read_text()


@pytest.mark.parametrize("name", ["allennlp", "robertnlp"])
def test_each_command_has_an_entry_point(name):
    assert callable(distribution("robertnlp_allennlp").entry_points[name].load())


def test_every_requirement_has_a_tested_version_that_meets_it():
    lines = (REPOSITORY / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    for requirement in requirements("test"):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_every_imported_package_is_declared():
    imported = set()
    for path in (REPOSITORY / "robertnlp_allennlp").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.add(node.module.partition(".")[0])
    # Trankit is imported only by a worker in an environment of its own.
    imported -= {"robertnlp_allennlp", "allennlp", "trankit", *sys.stdlib_module_names}
    declared = {
        canonicalize_name(entry.name) for entry in requirements("serve", "spacy", "pandas", "ray")
    }
    providers = packages_distributions()
    undeclared = [
        module
        for module in sorted(imported)
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    ]
    assert undeclared == []


@pytest.fixture(scope="module")
def parse_only(tmp_path_factory):
    """Runs a command from the parse-only wheel, beside nothing but what that wheel requires."""
    folder = tmp_path_factory.mktemp("parse-only")
    (source := folder / "source").mkdir()
    for name in ("build_support", "requirements", "robertnlp_allennlp", "training_configs"):
        shutil.copytree(REPOSITORY / name, source / name)
    for name in ("LICENSE", "README.md", "pyproject.toml", "setup.cfg"):
        shutil.copy(REPOSITORY / name, source)
    build = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    subprocess.run([*build, "-C", "parse-only=true", "-w", folder, source], check=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(site := folder / "site")
    pending = list(distributions(path=[str(site)]))
    while pending:
        for requirement in map(Requirement, pending.pop().requires or ()):
            if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                found = distribution(requirement.name)
                new = {path.parts[0] for path in found.files} - {"..", *os.listdir(site)}
                for name in new:
                    (site / name).symlink_to(found.locate_file(name))
                pending += [found] * bool(new)

    def run(module, *arguments):
        python = os.path.realpath(sys.executable)  # which is in no environment
        command = [python, "-S", "-m", f"robertnlp_allennlp{module}", *map(str, arguments)]
        variables = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)

    run.site = site
    return run


def test_the_parse_only_installation_parses_scores_and_draws(parse_only, fixtures):
    assert not {"torch", "allennlp", "_jsonnet", "sklearn"} & set(os.listdir(parse_only.site))
    assert (parse_only.site / "robertnlp_allennlp" / "training_configs" / "ar.jsonnet").is_file()
    gold, old = fixtures / "dev.conllu", fixtures / "format-1" / "export.tar.gz"
    for arguments in (
        ["parse", gold, fixtures / "README.md", "--model", old, "--output-dir", "parsed"],
        ["parse", gold, "-o", "parsed.conllu"],
        ["score", gold, "parsed.conllu"],
        ["draw", "parsed.conllu"],
        ["enhance", gold],
        ["info"],
    ):
        result = parse_only("", *arguments)
        assert (result.returncode, result.stderr) == (0, "")


def test_whatever_needs_more_says_what_to_install(parse_only, fixtures, tmp_path):
    gold, archive = fixtures / "train.conllu", fixtures / "format-1" / "archive.tar.gz"
    odd = tmp_path / "odd.conllu"  # its markers take a transducer, and so scikit-learn
    odd.write_text(3 * gold.read_text().replace("obl:at", "obl:toward", 1))
    for module, arguments, command in (
        ("", ["parse", gold, "--model", archive], "pip install ."),
        ("", ["parse", gold, "--model", archive, "--output-dir", "out"], "pip install ."),
        ("", ["export", archive, "exported"], "pip install ."),
        (".plugin.cli", ["train", "training_configs/ar.jsonnet"], "pip install ."),
        ("", ["enhance", gold, "--train", odd], "pip install ."),
        ("", ["serve"], 'pip install ".[serve]"'),
        ("", ["parse", gold, "--output-dir", "out", "--ray", "local"], 'pip install ".[ray]"'),
    ):
        result = parse_only(module, *arguments)
        assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
        assert f"run `{command}`" in result.stderr


@pytest.fixture
def checkout(tmp_path):
    """The scripts, over an environment whose pip only counts its calls and whose command echoes."""
    root = tmp_path / "a checkout"
    for name in ("scripts", "build_support", "requirements"):
        shutil.copytree(REPOSITORY / name, root / name)
    for name in (".python-version", "setup.cfg", "constraints.txt"):
        shutil.copy(REPOSITORY / name, root)
    programs = root / ".venv-robertnlp" / "bin"
    programs.mkdir(parents=True)
    (programs.parent / "lib" / "python{}.{}".format(*sys.version_info)).mkdir(parents=True)
    for name, body in {
        "python": '[ "$3" = install ] || exit 0\ncat; echo "$@" >arguments\n'
        'echo pip | tee -a installs; [ -z "$FAIL" ]',
        "robertnlp": 'printf "%s|" "$PWD" "$@"; cat',
    }.items():
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)
    return root


def run_script(checkout, *arguments, **variables):
    return subprocess.run(
        [checkout / "scripts" / "run", *arguments],
        input="Rain fell.",
        capture_output=True,
        text=True,
        cwd=checkout.parent,
        env={**os.environ, "PYTHON": sys.executable, **variables},
    )


@pytest.mark.skipif(os.name == "nt", reason="the scripts need a POSIX system")
class TestRunScript:
    def test_it_installs_once_and_again_when_the_pins_change(self, checkout):
        first, second = (run_script(checkout, "parse", "a b") for _ in range(2))
        assert first.stdout == second.stdout == f"{checkout.parent}|parse|a b|Rain fell."
        assert (len(first.stderr.splitlines()), second.stderr) == (1, "")
        assert (checkout / "installs").read_text() == "pip\n"
        (checkout / "constraints.txt").write_text("torch==2.13.1\n")
        run_script(checkout)
        assert (checkout / "installs").read_text() == "pip\npip\n"

    def test_it_starts_with_what_parsing_needs_and_keeps_what_was_added(self, checkout):
        run_script(checkout)
        assert (checkout / "arguments").read_text().endswith("parse-only=true --editable .\n")
        subprocess.run([checkout / "scripts" / "install", "serve"], check=True)
        (checkout / "constraints.txt").write_text("torch==2.13.1\n")
        run_script(checkout)
        assert (checkout / "arguments").read_text().endswith("only=false --editable .[serve]\n")
        assert (checkout / "installs").read_text() == "pip\n" * 3

    def test_a_failed_installation_shows_its_log_and_is_tried_again(self, checkout):
        failed = run_script(checkout, FAIL="1")
        assert (failed.returncode, failed.stdout) == (1, "")
        assert re.search(r"pip\nThe installation failed", failed.stderr)
        assert run_script(checkout).returncode == 0
        assert (checkout / "installs").read_text() == "pip\npip\n"
