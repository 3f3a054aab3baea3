"""Start the dashboard or run the tests, in a private environment that this script makes on first use.

python3 run.py [reclink arguments]
python3 run.py test [pytest arguments]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the checkout, unless it was installed with these extras and today's requirements."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv, which takes a few minutes the first time.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed: see pip's message above, delete .venv and try again.")
    stamp.write_bytes(wanted)


def main(arguments: "list[str]") -> int:
    """Run `reclink` or pytest with `arguments`."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("RecLink Planner needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([str(PYTHON), "-m", "pytest", "--numprocesses", "2", *arguments[1:]], cwd=ROOT)
    install("")
    command = [str(PYTHON), "-m", "reclink_core", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # So that stopping this process stops the server.
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
