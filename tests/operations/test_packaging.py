"""An installed copy, away from the checkout, has everything that the demo needs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.support.site import running, wait_for

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files that git sees now, committed or not."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *step, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_demo(tmp_path, source):
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*install, "--target", target, source(tmp_path / "source"))
    # Only the dependencies come from this environment: the installed packages shadow the checkout.
    env = {"PYTHONPATH": str(target)}
    where = run(sys.executable, "-c", "import essaygrade as e; print(e.__file__)", env=env, cwd="/")
    assert Path(where.strip()).is_relative_to(target)

    command = target / "bin/essaygrade"
    with running(tmp_path / "home", "demo", "--no-browser", command=command, env=env) as (link, _):
        browser, site = requests.Session(), link.split("/sign-in")[0]
        course = browser.get(link).text
        assets = re.findall(r'"(/static/[^"]+)"', course)
        assert {browser.get(site + asset).status_code for asset in assets} == {200}
        assert any("temml" in asset for asset in assets)
        assert "<h1 id=" in browser.get(f"{site}/help/tutorial.md").text
        question = site + re.search(r'"(/courses/\d+/questions/\d+/)"', course)[1]
        assert wait_for(lambda: "Likely correct" in browser.get(question).text)
