"""Google Drive links. gdown reads them and lists folders; the files then download like any other."""

from pathlib import Path

from wisecrack.datasets.transfer import GoneError, RefusedError

DRIVE = "https://drive.google.com/"
FOLDERS = f"{DRIVE}drive/folders/"
# `confirm` skips the page which says that a large file was not scanned for viruses.
FILE = "https://drive.usercontent.google.com/download?export=download&confirm=t&id={id}"


def file_address(address: str, name: str, timeout: float) -> str:
    """Where the bytes are, if `address` is a Drive link, and otherwise `address` itself.

    From a folder comes the file `name`, or the one whose path ends with what follows a `#`.
    """
    if not address.startswith((DRIVE, FOLDERS)):
        return address

    import gdown
    from gdown.parse_url import parse_url

    address, _, inside = address.partition("#")
    if not address.startswith(FOLDERS):
        if (file_id := parse_url(address)[0]) is None:
            raise GoneError("not a link to a file or a folder")
        return FILE.format(id=file_id)
    wanted = Path(inside or name).parts
    try:
        files = gdown.download_folder(
            address, skip_download=True, quiet=True, use_cookies=False, timeout=timeout
        )
    except (gdown.exceptions.DownloadError, OSError) as error:
        raise RefusedError("the folder cannot be listed") from error
    for file in files:
        if not isinstance(file, str) and Path(file.path).parts[-len(wanted) :] == wanted:
            return FILE.format(id=file.id)
    raise GoneError("the folder has no such file")
