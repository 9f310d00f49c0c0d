import json
import re

import polars as pl
import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from wisecrack.data.artifacts import read_provenance

SUBJECTS = ["猫", "犬", "部長", "宇宙人", "先生", "象"]
PLACES = ["会社", "学校", "海", "電車", "公園", "台所"]


def japanese(prompt, luck):
    def sentence():
        return f"{luck.choice(SUBJECTS)}が{luck.choice(PLACES)}で{luck.choice(PLACES)}の夢を見た。"

    if "Rating:" in prompt:
        return "Reason: 問題はありません。\nRating：１"
    if "番号だけ" in prompt:
        return "２"
    if count := re.search(r"(\d+)通り", prompt):
        return "以下の通りです：\n" + "\n".join(
            f"{'１２３４'[n]}．「{sentence()}」" for n in range(int(count[1]))
        )
    return sentence()


@pytest.fixture
def study(served, talker, tmp_path):
    talker.says = japanese
    return served.configure(language="ja", coco_captions=None, table2=["ircot", "ircot_lb"])


def test_without_a_corpus_there_is_an_error_and_no_request(study, talker):
    printed = study.snakemake("results/table2.csv", check=False)

    assert "Error: config: language is ja, and COCO's captions are English" in printed.stderr
    assert not talker.calls


@pytest.mark.slow
def test_japanese_captions_penalty_and_metrics(study, talker, tiny, tmp_path):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False)
    tokenizer.train_from_iterator([*SUBJECTS, *PLACES, "夢", "が", "。"] * 3, trainer)
    (tmp_path / "tokenizer").mkdir()
    tokenizer.save(str(tmp_path / "tokenizer/tokenizer.json"))
    talker.vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    plain = [
        {"image_id": n, "caption": f"{'と'.join(SUBJECTS)}が{place}にいる。"}
        for n, place in enumerate(PLACES)
    ]
    (tmp_path / "stair.json").write_text(json.dumps({"annotations": plain}))
    model = {"source": "talker-1", "server": {"url": talker.url}, "tokenizer": str(tmp_path / "tokenizer")}
    study.configure(
        coco_captions=str(tmp_path / "stair.json"),
        models={"talker": model, "siglip": {"source": str(tiny["siglip"])}},
    )

    study.snakemake("results/table2.csv", "results/captioned/captions.csv")

    for caption in pl.read_csv(study.folder / "results/captioned/captions.csv")["caption"].drop_nulls():
        assert re.fullmatch(r"\w+が\w+で\w+の夢を見た。", caption)
    penalty = study.table("penalty_tokens/talker")
    assert penalty.select("word", "weight").row(0) == ("夢", 1)
    assert not {"が", *SUBJECTS} & set(penalty["word"])
    assert study.table("table2")["mean_words"].min() >= 9
    assert study.table("table2")["n_images"].to_list() == [3, 3]
    assert read_provenance(study.folder / "results/table2.parquet").settings["tokenizer"] == "icu"
