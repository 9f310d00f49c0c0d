"""Where the data sets come from: the config's `datasets` key. The Snakefile imports this, so it is light."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from wisecrack.validation import Name, a_folder

SourceName = Literal["newyorker", "oxford_hic", "senticap", "sarcasm"]
Split = Literal["train", "dev", "test"]

_OXFORD_HIC = "https://drive.google.com/drive/folders/1BDuUcMeaWrFD8TwgHLhFPkuAwmoHaVNQ"


def _on_the_web(address: str) -> str:
    if not address.startswith(("http://", "https://")):
        raise ValueError("an address starts with http:// or https://")
    return address


Address = Annotated[str, AfterValidator(_on_the_web)]
Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Splits = Annotated[tuple[Split, ...], Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Remote(_Section):
    address: Address
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)] | None = None


class Source(_Section):
    folder: Annotated[Folder, AfterValidator(a_folder)] | None = None  # filled by the user; only read


class HubSource(Source):
    """A data set on the Hugging Face Hub, whose Parquet files hold the pictures."""

    address: Annotated[Address, AfterValidator(lambda address: address.rstrip("/"))] = (
        "https://huggingface.co"
    )
    repository: str
    revision: Name
    subset: Name
    splits: Splits


class NewYorker(HubSource):
    repository: str = "jmhessel/newyorker_caption_contest"
    revision: Name = "d81cbab7d0392708d5371d3a4960e69261824db4"
    subset: Name = "explanation"
    splits: Splits = ("test",)


class SarcasticTweets(HubSource):
    repository: str = "coderchen01/MMSD2.0"
    revision: Name = "5b39e5b844accf2331d1738a3d91d4cb59005a50"
    subset: Name = "mmsd-original"
    splits: Splits = ("train", "dev")


class OxfordHic(Source):
    captions: Remote = Remote(
        address=_OXFORD_HIC, sha256="f54485d6ae42539111dee0920a041fa521eee31fb8534a26367c3af237c7f503"
    )
    links: Remote = Remote(address=_OXFORD_HIC)
    test_pictures_per_site: PositiveInt = 131
    dev_pictures: NonNegativeInt = 100
    train_pictures: NonNegativeInt = 65_000
    train_captions: NonNegativeInt = 361_611

    @model_validator(mode="after")
    def _a_caption_for_each_picture(self) -> Self:
        if self.train_captions < self.train_pictures:
            raise ValueError("train_captions must be at least train_pictures")
        return self


class Coco(Source):
    archive: Remote = Remote(address="http://images.cocodataset.org/annotations/annotations_trainval2014.zip")
    file: Name = "captions_train2014.json"


class SentiCap(Source):
    archive: Remote = Remote(
        address="http://users.cecs.anu.edu.au/~u4534172/data/Senticap/senticap_dataset.zip"
    )
    pictures: Address = "http://images.cocodataset.org/val2014"
    splits: Splits = ("test",)


class Ratings(Source):
    archive: Remote = Remote(address="https://github.com/nextml/caption-contest-data-api/archive/9e38b2b.zip")


class Sources(_Section):
    folder: Folder = Path("datasets")
    connections: Annotated[int, Field(ge=1, le=64)] = 16
    timeout: PositiveFloat = 30
    attempts: PositiveInt = 5
    skip_unreachable: bool = False

    newyorker: NewYorker = NewYorker()
    oxford_hic: OxfordHic = OxfordHic()
    coco: Coco = Coco()
    senticap: SentiCap = SentiCap()
    sarcasm: SarcasticTweets = SarcasticTweets()
    ratings: Ratings = Ratings()

    @model_validator(mode="after")
    def _downloads_have_a_safe_place(self) -> Self:
        downloads = self.folder.resolve()
        if downloads.is_relative_to(Path("results").resolve()):
            raise ValueError("folder must be outside results/, so that deleting results/ loses no download")
        for name, source in self:
            filled = source.folder if isinstance(source, Source) else None
            if filled and (downloads / name).is_relative_to(filled.resolve()):
                raise ValueError(f"{name}.folder is only read, so it cannot hold the download folder")
        return self
