"""Google Drive folders. gdown lists them; their files then download like any other."""

from pathlib import Path

from wisecrack.datasets.transfer import GoneError, RefusedError

FOLDERS = "https://drive.google.com/drive/folders/"
# `confirm` skips the page which says that a large file was not scanned for viruses.
FILE = "https://drive.usercontent.google.com/download?export=download&confirm=t&id={id}"


def file_address(address: str, name: str, timeout: float) -> str:
    """The address of the file `name` if `address` is a Drive folder's, and otherwise `address` itself."""
    if not address.startswith(FOLDERS):
        return address

    import gdown

    try:
        files = gdown.download_folder(
            address, skip_download=True, quiet=True, use_cookies=False, timeout=timeout
        )
    except (gdown.exceptions.DownloadError, OSError) as error:
        raise RefusedError("the folder cannot be listed") from error
    for file in files:
        if not isinstance(file, str) and Path(file.path).name == name:
            return FILE.format(id=file.id)
    raise GoneError("the folder has no such file")
