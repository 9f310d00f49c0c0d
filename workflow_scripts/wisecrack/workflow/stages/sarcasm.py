import math
from typing import Any

from wisecrack.data.demo import DEMO_SARCASM
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.data.store import file_digest
from wisecrack.paths import RESOURCES
from wisecrack.voting.stamp import stamp
from wisecrack.workflow.engine import Engine, Files, Wildcards
from wisecrack.workflow.stage import Stage, any_of, listing_of
from wisecrack.workflow.study import Study

# About half of what is drafted has a flaw.
DRAFTS_FOR_A_CANDIDATE = 2


class Sarcasm(Stage):
    paper = "sarcasm"

    def __init__(self, study: Study, engine: Engine) -> None:
        super().__init__(study, engine)
        self._own = study.settings.sarcasm
        self._writers = list(dict.fromkeys(map(self._settings.model_name, self._own.writers)))
        self.writers, self.cbarts = any_of(self._writers), any_of(self._own.cbart)

    def methods(self, kind: str) -> str:
        return any_of(name for name, method in self._own.methods.items() if method.kind == kind)

    def needs_source(self, _: Wildcards) -> Files:
        self._require_english("sarcasm")
        if self._study.sarcasm_dataset:
            return {"dataset": f"results/datasets/{self._study.sarcasm_dataset}.parquet"}
        return {"images": "results/images.parquet"}

    def needs_pairs(self, _: Wildcards) -> Files:
        pairs = self._own.pairs
        return (
            {"dataset": f"results/datasets/{pairs.dataset}.parquet"}
            if pairs.dataset and not pairs.captions
            else {}
        )

    def needs_base(self, wildcards: Wildcards) -> Files:
        return {"checkpoint": self._checkpoint(self._own.cbart[wildcards.cbart].base)}

    def needs_model(self, key: str) -> Any:
        """An input function for the pictures and the model that this key of the section names."""
        return lambda _: {**self.shards.pictures(), "checkpoint": self._checkpoint(getattr(self._own, key))}

    def needs_keywords(self, wildcards: Wildcards) -> Files:
        scenes = "first_sentences" if wildcards.keywords == "tags" else "consequences"
        files = {"checkpoint": self._checkpoint(wildcards.writer), "scenes": self._table(wildcards, scenes)}
        if wildcards.keywords != "consequence":
            files["tags"] = self._table(wildcards, "tags")
        return {**self.shards.pictures(), **files}

    def needs_drafts(self, wildcards: Wildcards) -> Files:
        return {
            **self.shards.pictures(),
            **self._checkpoints(self._own.relation, self._own.contradiction, self._own.grammar),
            "drafts": [
                self._table(wildcards, f"drafts/{wildcards.keywords}/{name}") for name in self._writers
            ],
        }

    def needs_candidates(self, wildcards: Wildcards) -> Files:
        method = self._own.methods[wildcards.get("method", self._own.captioner)]
        return {
            **self.shards.pictures(),
            "candidates": self._table(wildcards, f"candidates/{method.keywords}"),
        }

    def needs_sentiment_classifier(self, _: Wildcards) -> Files:
        return self._checkpoints(self._own.sentiment_classifier)

    def needs_adapter(self, wildcards: Wildcards) -> Files:
        return {**self.shards.pictures(), **self._adapter(self._own.methods[wildcards.method].adapter or "")}

    def needs_screen(self, _: Wildcards) -> Files:
        return self._screen_inputs()

    def needs_captions(self, _: Wildcards) -> Files:
        return {
            "captions": [f"results/sarcasm/captions/{name}.parquet" for name in self._own.table1],
            "checkpoint": self._checkpoint(self._own.relation),
        }

    def needs_rivals(self, _: Wildcards) -> Files:
        kinds = dict.fromkeys(self._candidates().values())
        return {"candidates": [f"results/sarcasm/candidates/{kind}.parquet" for kind in kinds]}

    def images(self, _: Wildcards) -> str:
        return self._job("sarcasm_images")

    def pairs(self, _: Wildcards) -> str:
        pairs = self._own.pairs
        source = PictureSource([pairs.images] if pairs.images else None, [])
        if pairs.dataset and not pairs.captions:
            return self._job("sarcasm_pairs", source=source, table=None)
        return self._job(
            "sarcasm_pairs",
            listing_of(source),
            source=source,
            table=Tracked.of(pairs.captions or DEMO_SARCASM),
        )

    def cbart(self, wildcards: Wildcards) -> str:
        name = wildcards.cbart
        return self._job("cbart", name=name, recipe=self._own.cbart[name], seed=self._settings.seed)

    def tags(self, wildcards: Wildcards) -> str:
        return self._per_picture("tags", wildcards)

    def first_sentences(self, wildcards: Wildcards) -> str:
        sentiments = self._own.sentiments and Tracked.of(self._own.sentiments)
        return self._asking("first_sentences", wildcards, "teacher", "sentiment", sentiments=sentiments)

    def consequences(self, wildcards: Wildcards) -> str:
        return self._asking("consequences", wildcards, self._own.consequence, "consequence")

    def drafts(self, wildcards: Wildcards) -> str:
        name = wildcards.writer
        return self._asking(
            "drafts",
            wildcards,
            "teacher" if name in self._own.cbart else name,
            "second_sentence",
            name=name,
            kind=wildcards.keywords,
            most_tags=self._own.most_tags,
            named_only=self._own.named_tags_only,
            wanted=math.ceil(DRAFTS_FOR_A_CANDIDATE * self._own.candidates / len(self._writers)),
        )

    def candidates(self, wildcards: Wildcards) -> str:
        models = self._own.model_dump(include={"relation", "contradiction", "grammar"})
        return self._per_picture("sarcasm_candidates", wildcards, most=self._own.candidates, **models)

    def ranking(self, wildcards: Wildcards) -> str:
        return self._per_picture("ranking", wildcards, weights=self._own.methods[wildcards.method].weights)

    def sc_r3(self, wildcards: Wildcards) -> str:
        return self._per_picture("sc_r3", wildcards, _word_lists(), corpus=self._corpus())

    def sc_mts(self, wildcards: Wildcards) -> str:
        return self._per_picture(
            "sc_mts",
            wildcards,
            _word_lists(),
            classifier=self._own.sentiment_classifier,
            corpus=self._corpus(),
            praise=self._prompt(self._own.rewriter, "mts_praise"),
            synthesis=self._prompt(self._own.rewriter, "mts_synthesis"),
            seed=self._settings.seed,
        )

    def tuned(self, wildcards: Wildcards) -> str:
        adapter = self._settings.adapters[self._own.methods[wildcards.method].adapter or ""]
        prompt = f"trained_{adapter.data}"
        return self._asking(
            "direct_captions",
            wildcards,
            adapter.model,
            prompt,
            beta=0,
            split="test",
            count=None,
            sample=(None, 0),
        )

    def screened(self, wildcards: Wildcards) -> str:
        weights = self._own.methods[self._own.captioner].weights
        seed = self._settings.seed
        return self._per_picture(
            "screened", wildcards, screen=self._screen(), selection=None, weights=weights, places=1, seed=seed
        )

    def table(self, _: Wildcards) -> str:
        voting = self._settings.voting
        return self._job(
            "sarcasm_table",
            stamp(voting.folder),
            labels=[(name, self._own.methods[name].paper_label) for name in self._own.table1],
            tokenizer=self._settings.metrics.tokenizer,
            votes=voting.folder,
            rated=voting.pictures,
            seed=self._settings.seed,
        )

    def gallery(self, _: Wildcards) -> str:
        return self._page(
            "gallery", methods=[*map(self._shown, self._own.table1)], candidates=self._candidates()
        )

    def captioned(self, _: Wildcards) -> str:
        return self._page("captioned", method=self._shown(self._own.captioner), places=1)

    def _asking(self, step: str, wildcards: Wildcards, model: str, prompt: str, /, **settings: Any) -> str:
        asked = self._prompt(model, prompt)
        return self._per_picture(
            step, wildcards, _word_lists(), prompt=asked, seed=self._settings.seed, **settings
        )

    def _table(self, wildcards: Wildcards, name: str) -> str:
        return self.shards.own(wildcards, f"sarcasm/{name}")

    def _corpus(self) -> Tracked | None:
        return Tracked.of(self._own.corpus) if self._own.corpus else None

    def _candidates(self) -> dict[str, str]:
        methods = {name: self._own.methods[name] for name in self._own.table1}
        return {name: method.keywords for name, method in methods.items() if method.kind == "egrm"}

    def _shown(self, method: str) -> tuple[str, str, bool]:
        return method, self._own.methods[method].title or method, False


def _word_lists() -> list[str]:
    return [
        file_digest(path)
        for path in [*sorted(RESOURCES.glob("sarcasm/*.txt")), RESOURCES / "stop_words/en.txt"]
    ]
