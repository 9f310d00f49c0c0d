"""How a CBART is trained. The Snakefile imports this, so it is light."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from wisecrack.validation import Name


class CbartTraining(BaseModel):
    """The defaults are the recipe of the released base models. The large ones had batches of 25."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    base: Name  # a BART among the config's models
    corpus: Annotated[str, Field(min_length=1)]  # a text file with one sentence a line, or its address
    # A smaller corpus is shared out in the same proportion.
    train_sentences: PositiveInt = 1_000_000
    dev_sentences: PositiveInt = 100_000
    epochs: PositiveFloat = 2
    batch_size: PositiveInt = 80
    learning_rate: PositiveFloat = 1e-5
    head_learning_rate: PositiveFloat | None = None  # a short run needs a higher one for the new head
    masks_only: bool = False  # spare the decoder the loss on tokens that it only copies
