"""The product as users get it: installed outside the checkout, or run by Streamlit itself."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from app import PAGES
from reclink_core.simulation import synthetic
from tests.browser.driver import ROOT, answer, go_to, served, visit


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves_every_page_and_links(source, browser, tmp_path):
    if source == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    pip, folders = ([sys.executable, "-m", "pip", "--quiet"], {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        package = next(tmp_path.glob("reclink_planner-*.whl"))
    venv.create(tmp_path / "env")
    scripts, packages = (Path(sysconfig.get_path(name, "venv", folders)) for name in ("scripts", "purelib"))
    python = shutil.which("python", path=scripts)
    subprocess.run([*pip, "--python", python, "install", "--no-deps", package], check=True)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))  # Borrowed, to save a download.
    reclink = shutil.which("reclink", path=scripts)

    pair = synthetic.generate(synthetic.named(200, 400))
    pair.a.to_csv(tmp_path / "a.csv", index=False)
    pair.b.to_csv(tmp_path / "b.csv", index=False)
    for arguments in ("link a.csv b.csv --out links.csv", "example registry --out p.json", "report p.json --out r.pdf"):
        subprocess.run([reclink, *arguments.split()], cwd=tmp_path, check=True)
    assert (tmp_path / "links.csv").read_text().startswith("id_a,id_b,probability,any_match")

    with served([reclink, "--no-browser", "--port"], cwd=tmp_path) as url, browser.new_page() as page:
        visit(page, f"{url}/sample_size")
        expect(page.get_by_role("heading", level=1)).to_contain_text("How many people")
        for title in [title for pages in PAGES.values() for title in pages.values()]:
            go_to(page, title)
            expect(answer(page)).to_be_visible()


def test_streamlit_run_works_from_another_folder_and_stays_private(browser, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless", "true", "--server.port"]
    with served(command, cwd=tmp_path) as url, browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        visit(page, f"{url}/efficiency")
        expect(answer(page)).to_contain_text("of its information")
    assert all(request.startswith((url, "data:", "blob:")) for request in requests)
