"""Runs a command in .venv, after making that environment and installing what is missing from it.

python3 in_venv.py snakemake --cores 8 results/table2.csv
python3 in_venv.py pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
VENV = PROJECT / ".venv"
CONSTRAINTS = PROJECT / "envs" / "constraints.txt"
PYTHON = "python" + (PROJECT / ".python-version").read_text().strip()
NEED_NO_DEV_TOOLS = ("snakemake", "wisecrack")


def install(extras: str) -> None:
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()).hexdigest()
    stamp = VENV / f"installed{extras}"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    if not all((VENV / "bin" / program).exists() for program in (PYTHON, "pip")):
        if not shutil.which(PYTHON):
            sys.exit(f"There is no {PYTHON} on the PATH, and not all of wisecrack's libraries suit another.")
        if subprocess.run([PYTHON, "-m", "venv", "--clear", str(VENV)], cwd=PROJECT).returncode:
            sys.exit(f"{PYTHON} could not make {VENV}; it says why above.")
    pip = [str(VENV / "bin" / "python"), "-m", "pip", "install"]
    if subprocess.run(
        [*pip, "--constraint", str(CONSTRAINTS), "--editable", f".{extras}"], cwd=PROJECT
    ).returncode:
        sys.exit("The installation failed; pip says why above.")
    stamp.write_text(wanted)


def main(command: list[str]) -> None:
    if not command:
        sys.exit(__doc__)
    install("" if command[0] in NEED_NO_DEV_TOOLS else "[dev]")
    os.environ["PATH"] = f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if command[0] == "snakemake" and Path.cwd() == PROJECT and "--help" not in command:
        # The same Snakemake, behind a check of the arguments that it would answer with a traceback.
        command = ["wisecrack", "run", *command[1:]]
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
