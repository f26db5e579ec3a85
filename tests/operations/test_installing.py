"""What the Makefile installs. A stand-in for Python lists the commands, so nothing is fetched."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
STAND_IN = f"""#!/bin/sh
echo "$(basename "$0") $*" >> commands
case "$*" in
  "-c "*) exec "{sys.executable}" -c "import sys; sys.version_info = ($VERSION, 0); $2" ;;
  "-m venv .venv")
    mkdir -p .venv/bin
    for name in python pip essaygrade; do cp "$0" .venv/bin/$name; done ;;
  *--index-url*+cpu) test -z "$NO_INDEX" ;;
  *+cpu) test -n "$MIRROR" ;;
esac
"""


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / "python").write_text(STAND_IN)
    (tmp_path / "python").chmod(0o755)

    def make(target, index="cpu-index", **env):
        (tmp_path / "commands").write_text("")
        subprocess.run(
            ["make", target, "PYTHON=./python", f"TORCH_INDEX={index}"],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "VERSION": "3, 11"} | env,
            check=True,
            capture_output=True,
        )
        return (tmp_path / "commands").read_text().splitlines()

    return make


def installs(commands):
    return [command.split()[-1] for command in commands if "pip install" in command]


def test_the_demo_installs_only_the_app_at_the_tested_versions(make, tmp_path):
    *_, install, start = make("demo")
    assert install.endswith("--constraint .venv/constraints.txt --editable .")
    assert start == "essaygrade demo"
    pins = (tmp_path / ".venv/constraints.txt").read_text()
    assert "Django==" in pins and "[dev]" not in pins
    assert make("demo") == ["essaygrade demo"]
    assert installs(make("setup")) == ["requirements.txt"]


def test_the_demo_installs_nothing_after_the_setup(make):
    make("setup")
    assert make("demo") == ["essaygrade demo"]


@pytest.mark.parametrize(
    ("options", "tries"),
    [({"MIRROR": "1"}, 1), ({}, 2), ({"NO_INDEX": "1"}, 2), ({"index": ""}, 0)],
)
def test_the_cpu_build_of_pytorch_is_tried_first(make, options, tries):
    *builds, app = installs(make("demo", **options))
    assert (len(builds), app) == (tries, ".")
    wanted = next(one for one in map(Requirement, PROJECT["dependencies"]) if one.name == "torch")
    assert all(build.removeprefix("torch==") in wanted.specifier for build in builds)


@pytest.mark.parametrize("minor", [10, 11, 14, 15])
def test_an_unsupported_python_leaves_no_environment(make, tmp_path, minor):
    if f"3.{minor}" in SpecifierSet(PROJECT["requires-python"]):
        assert make("demo", VERSION=f"3, {minor}")[-1] == "essaygrade demo"
    else:
        with pytest.raises(subprocess.CalledProcessError) as failure:
            make("demo", VERSION=f"3, {minor}")
        assert b"needs Python" in failure.value.stderr
        assert not (tmp_path / ".venv").exists()
