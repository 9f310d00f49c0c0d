"""What the methods ask of a model, whichever back end answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol

from PIL import Image

from wisecrack.data.pictures import ChangedPictureError, UnreadablePictureError, load_verified, looks_long
from wisecrack.errors import WisecrackError

Precision = Literal["auto", "bfloat16", "float16", "float32", "int8"]
LogitBias = Mapping[int, float]


@dataclass(frozen=True)
class Picture:
    """A picture is its content: two copies of a file are equal."""

    sha256: str
    path: Path = field(compare=False)

    @cached_property
    def page_key(self) -> str:
        """Names `as_page` in the cache. What was stored for a long picture's bare hash is of a sliver."""
        return f"{self.sha256} folded" if looks_long(self.path) else self.sha256

    def as_page(self, longest_side: int) -> Image.Image:
        """For a model that writes about it. Judges and detectors get a long picture unfolded."""
        return self.load(longest_side, True)

    def load(self, longest_side: int, fold: bool = False) -> Image.Image:
        # What a model makes of the picture is stored under this hash, so it must still be true.
        try:
            return load_verified(self.path, self.sha256, longest_side, fold=fold)
        except (ChangedPictureError, UnreadablePictureError) as error:
            if isinstance(error, UnreadablePictureError) and self.path.is_file():
                raise WisecrackError(f"{self.path} is {error}") from error
            raise WisecrackError(
                f"{self.path} is gone or changed during the run; run again "
                "(for a downloaded data set, delete results/datasets first)"
            ) from error


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float = 1.0  # 0 takes the likeliest token
    top_p: float = 1.0
    top_k: int = 0  # 0 considers every token
    stop: tuple[str, ...] = ()  # a reply ends with the first token that holds one of these


@dataclass(frozen=True)
class Request:
    """Asks for one reply to each prompt. Repeat a prompt to sample it several times."""

    picture: Picture | None
    prompts: tuple[str, ...]
    sampling: Sampling
    seed: int
    opening: str = ""  # the words that each reply is made to continue; not part of the reply
    items: int = 0  # the reply should be a numbered list of this many, which some servers can enforce
    as_chat: bool = False  # a local text-only model takes a prompt as a user's turn, not as text to continue


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    refused: bool = False


@dataclass(frozen=True)
class Example:
    """Several answers to one prompt, to be scored or learned."""

    picture: Picture | None
    prompt: str
    answers: tuple[str, ...]
    opening: str = ""
    as_chat: bool = False


def content_of(question: Request | Example, *, is_local: bool = False) -> dict[str, Any]:
    """Its fields with the picture as a hash, for a cache key that a file's name cannot change.

    A server's reply may have been paid for, so its key stays the same however the picture is shown.
    """
    picture = question.picture
    content = vars(question) | {"picture": picture and (picture.page_key if is_local else picture.sha256)}
    if not question.as_chat:
        del content["as_chat"]  # so that keys made without this field are still found
    return content


class Backend(Protocol):
    """Both calls yield each input's index and result as soon as that is ready, in any order."""

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        """Reply to each request, with `bias` added to the logits of its token ids."""

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        """Give each answer's mean log-probability per token, its ending included."""
