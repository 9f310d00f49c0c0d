"""EGRM's captions for one picture. It is no chain, so it runs through the workflow."""

from pathlib import Path

import polars as pl

from wisecrack.captioning.results import Caption, OnStep, Wishes
from wisecrack.captioning.through_workflow import run_workflow
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.pictures import checked_size
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.prompting.rows import is_ok
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.study import Study


class EgrmCaptioner:
    def __init__(self, given: Settings, study: Study, wishes: Wishes) -> None:
        if wishes.context:
            raise WisecrackError("EGRM takes no context; put it into a correction of the sentiment")
        self._given, self._study, self._wishes = given, study, wishes
        self.scene_steps = ["sentiment", "consequence"]
        self.step_names = ["sentiment"]

    @property
    def models(self) -> dict[str, bool]:
        """The name of each model that may be a server's, and whether it is shown the picture."""
        settings, own = self._study.settings, self._study.settings.sarcasm
        names = map(settings.model_name, ["eye", own.consequence, *own.writers])
        return {name: settings.is_shown_pictures(name) for name in names if name in settings.models}

    def caption(self, folder: Path, on_step: OnStep) -> list[Caption]:
        settings, source = self._study.settings, self._study.pictures
        assert source
        ((image_id, path),) = source.find().items()
        checked_size(path)
        sarcasm = settings.sarcasm
        if sentiment := self._wishes.corrections.get("sentiment"):
            table = folder / "sentiments.csv"
            pl.DataFrame({"image": [image_id], "caption": [sentiment]}).write_csv(table)
            sarcasm = sarcasm.model_copy(update={"sentiments": table})
        changes = {"sarcasm": sarcasm, "seed": settings.seed + self._wishes.take}
        made = run_workflow(self._given.model_copy(update=changes), folder, egrm=True)

        best = read_artifact(made / "captions.parquet").row(0, named=True)
        scene = {name: best[name] for name in self.scene_steps if best[name]}
        for name, text in scene.items():
            on_step(name, text)
        if not is_ok(best):
            raise PictureError(best["reason"])
        # The others that are listed have passed the screen, and so have their keywords.
        others = read_artifact(made.parent / "screened.parquet").select("caption", "resolution").rows()[1:]
        return [
            Caption(text, scene | ({"keywords": keywords} if keywords else {}))
            for text, keywords in [(best["caption"], best["keywords"]), *others][: self._wishes.n or 1]
        ]
