"""The two ways to get NLTK's packages: its own server, and conda-forge."""

import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from wisecrack.datasets.settings import Sources
from wisecrack.datasets.transfer import Downloader, Expected, TransferError
from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.lexicon_tables import PACKAGES

ADDRESS = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages"
_ARCHIVE = Expected(most_bytes=100_000_000, check=lambda path: None)  # Reading it is the check.
_INSTALLERS = ("micromamba", "mamba", "conda")


def from_nltk(scratch: Path) -> Path:
    with closing(Downloader(Sources(attempts=3))) as downloader:
        for package in PACKAGES:
            address = f"{ADDRESS}/{package}.zip"
            try:
                downloader.download(address, scratch / f"{package}.zip", _ARCHIVE)
            except TransferError as error:
                raise WisecrackError(f"cannot download {address} ({error})") from error
    return scratch


def from_conda_forge(scratch: Path) -> Path:
    installer = next(filter(None, map(shutil.which, _INSTALLERS)), None)
    if not installer:
        raise WisecrackError(
            "micromamba, mamba or conda must be on the PATH; or name an nltk_data folder with --from"
        )
    prefix = scratch / "prefix"
    # The installer unpacks into the first of its caches, so the 3.6 GB go when the scratch folder does.
    caches = ",".join(filter(None, [str(scratch / "packages"), os.environ.get("CONDA_PKGS_DIRS")]))
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    result = subprocess.run(
        [installer, "create", *options, "--prefix", prefix, "nltk_data"],
        env=os.environ | {"CONDA_PKGS_DIRS": caches},
        stdout=subprocess.DEVNULL,
        check=False,
    )
    if result.returncode:
        raise WisecrackError(
            f"{Path(installer).name} could not install nltk_data from conda-forge; its own message is above"
        )
    return prefix
