from pathlib import Path
from typing import Any, get_args

from wisecrack.data.folders import file_stamp
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.datasets.settings import SourceName
from wisecrack.models.checkpoints import stamp
from wisecrack.sarcasm.lexicon_files import default_folder
from wisecrack.workflow.engine import Wildcards
from wisecrack.workflow.stage import Stage, any_of, listing_of


class Downloads(Stage):
    datasets = any_of(get_args(SourceName))

    @property
    def models(self) -> str:
        return any_of(self._settings.models)

    def checkpoint(self, wildcards: Wildcards) -> str:
        model = self._settings.models[wildcards.model]
        files = stamp(Path(model.tokenizer or model.source).expanduser())
        cap = self._settings.spending_cap if model.server else None
        return self._job("checkpoint", files, spending_cap=cap, **model.model_dump(exclude={"prompting"}))

    def dataset(self, wildcards: Wildcards) -> str:
        name = wildcards.dataset
        return self._download("dataset", name, name=name, seed=self._settings.seed)

    def coco(self, _: Wildcards) -> str:
        return self._download("coco_download", "coco")

    def ratings(self, _: Wildcards) -> str:
        ranker = self._settings.ranker
        if not isinstance(ranker.ratings, Path):
            return self._download("ratings", "ratings", table=None, pictures=PictureSource(None, []))
        made = [self._settings.cache, self._settings.datasets.folder, Path("results")]
        pictures = PictureSource([ranker.pictures or ranker.ratings.parent], made)
        return self._job(
            "ratings", listing_of(pictures), table=Tracked.of(ranker.ratings), pictures=pictures, sources={}
        )

    def lexicons(self, _: Wildcards) -> str:
        self._require_english("sarcasm")
        return self._job("lexicons", folder=self._settings.sarcasm.lexicons or default_folder())

    def corpus(self, wildcards: Wildcards) -> str:
        source = self._settings.sarcasm.cbart[wildcards.cbart].corpus
        return self._job("corpus", file_stamp(Path(source).expanduser()), source=source)

    def _download(self, step: str, source: str, /, **settings: Any) -> str:
        datasets = self._settings.datasets
        filled = getattr(datasets, source).folder
        # A folder's own stamp changes when a file is added to it or removed.
        contents = filled and [file_stamp(path) for path in sorted(filled.iterdir())]
        sources = datasets.model_dump(
            include={source, "folder", "connections", "timeout", "attempts", "skip_unreachable"}
        )
        return self._job(step, contents, sources=sources, **settings)
