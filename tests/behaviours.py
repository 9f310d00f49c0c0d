"""What each versioned behaviour computes on tiny models. Run this file to record a new version's outputs."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ExifTags, Image

import tiny_judges
import tiny_models
from drawing import draw_blocks
from tiny_bart import make_bart, make_cbart
from tiny_blip import make_blip
from tiny_encoders import make_mpnet
from wisecrack.data.store import file_digest
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.models.interface import Example, Picture, Request, Sampling
from wisecrack.models.versions import versioned
from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.sarcasm.bart import Bart
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.cbart.training import train
from wisecrack.sarcasm.cbart.writer import CbartWriter
from wisecrack.sarcasm.grammar import Grammar
from wisecrack.sarcasm.tags import Tagger
from wisecrack.training.finetune import finetune
from wisecrack.training.recipe import Recipe

RECORD = Path(__file__).with_suffix(".json")
TEXTS = ("a dream", "the cat is in a dream again", "wrong hat")


def made(make, folder):
    (folder / "model").mkdir()
    return find_checkpoint(str(make(folder / "model")), None, folder)


def picture_at(path):
    return Picture(file_digest(path), path)


def blocks(folder):
    return picture_at(draw_blocks(folder / "blocks.png", 1))


def decoded(folder):
    """A turned JPEG, a PNG with transparency and one of 16 bits, each shrunk."""
    ramps = np.dstack(
        np.broadcast_arrays(np.arange(96) * 2, np.arange(64)[:, None] * 3, 90, np.arange(96) * 2)
    )
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    Image.fromarray(ramps[..., :3].astype(np.uint8)).save(folder / "a.jpg", exif=turned, quality=95)
    Image.fromarray(ramps.astype(np.uint8)).save(folder / "b.png")
    Image.fromarray((ramps[..., 0] * 300).astype(np.uint16)).save(folder / "c.png")
    return [np.asarray(picture_at(path).load(3)).ravel().tolist() for path in sorted(folder.iterdir())]


def written(backend, picture, **manner):
    samplings = [Sampling(8), Sampling(8, 0.7, top_p=0.9, top_k=20, stop=("o",)), Sampling(8, 0)]
    requests = [Request(picture, TEXTS[:2], sampling, 5, "a", **manner) for sampling in samplings]
    replies = dict(backend.generate(requests, {2: -1.0}))
    (_, scores), *_ = backend.score([Example(picture, "a joke", TEXTS, "a", **manner)])
    return [[reply.text for own in replies.values() for reply in own], scores]


def writing(make, sees=True, **manner):
    def outputs(folder):
        backend = load_backend(made(make, folder), "float32", folder)
        return written(backend, blocks(folder) if sees else None, **manner)

    return outputs


def training(make, sees=True, tune="lora", **manner):
    def outputs(folder):
        checkpoint, picture = made(make, folder), blocks(folder) if sees else None
        examples = [Example(picture, "a joke", TEXTS[start:], **manner) for start in range(3)]
        recipe = Recipe(
            2, 0.003, 2, 0.25, 4, 8, 7, "float32", position_width=2, negative_sampling=5, tune=tune
        )
        finetune(checkpoint, examples, examples[:1], recipe, {130: 0.5}, folder, folder)
        tuned = load_backend(checkpoint, "float32", folder, folder / "adapter")
        return [losses(folder / "adapter"), dict(tuned.score(examples[:1]))[0]]

    return outputs


def losses(folder):
    return [point["loss"] for point in json.loads((folder / "curve.json").read_bytes())]


def trained_cbart(folder):
    corpus = folder / "corpus.txt"
    corpus.write_text(
        "\n".join(f"the dog sits on a {'big ' * n}boat with my cat in rain." for n in range(12))
    )
    recipe = CbartTraining(base="bart", corpus="corpus.txt", epochs=0.3, batch_size=20, learning_rate=0.01)
    train(made(make_bart, folder), corpus, recipe, 0, "float32", folder / "trained")
    return losses(folder / "trained")


def beams(folder):
    bart = Bart(made(make_bart, folder), "float32", folder)
    return [bart.beams(["the dog"], 2), bart.write([["dog", "boat"]], 2, 0)]


def keyword_sentences(folder):
    return CbartWriter(made(make_cbart, folder), "float32").write([["dog", "boat"]], 2, 0)


def embeddings(folder):
    embedder = Embedder(made(tiny_models.make_siglip, folder), folder)
    return [embedder.pictures([blocks(folder)])[0, :4].tolist(), embedder.captions(TEXTS)[0, :4].tolist()]


def detections(folder):
    (tags,) = Tagger(made(tiny_judges.make_detr, folder), folder, "float32").tags([blocks(folder)])
    return [[tag.name, tag.count, tag.confidence] for tag in tags]


def labels(folder):
    classifier = Classifier(made(tiny_judges.make_nli, folder), folder, "float32")
    return [list(row.values()) for row in classifier.probabilities([TEXTS[0], TEXTS[1:]])]


def perplexities(folder):
    return Grammar(made(tiny_judges.make_bert, folder), folder, "float32").perplexities(TEXTS, TEXTS[::-1])


def ranker_features(folder):
    return Encoder(made(make_mpnet, folder), folder, "float32").features(TEXTS)[1, ::16].tolist()


def make_gpt2(folder):
    return tiny_models.make_text_model(folder, "gpt2")


# By the name under which the current version's outputs are recorded.
CASES = {
    versioned("decoded pictures", "pictures"): decoded,
    versioned("SmolVLM", "pictures", "writing"): writing(tiny_models.make_smolvlm),
    versioned("LLaVA", "pictures", "writing"): writing(tiny_models.make_llava),
    versioned("Qwen", "pictures", "writing"): writing(tiny_models.make_qwen),
    versioned("BLIP", "pictures", "writing"): writing(make_blip),
    versioned("Llama", "writing"): writing(tiny_models.make_text_model, sees=False),
    versioned("GPT-2", "writing"): writing(make_gpt2, sees=False),
    versioned("chat", "writing"): writing(tiny_models.make_text_chat, sees=False, as_chat=True),
    versioned("BART", "writing"): beams,
    versioned("CBART's sentences", "writing"): keyword_sentences,
    versioned("embeddings", "pictures", "judging"): embeddings,
    versioned("detections", "pictures", "judging"): detections,
    versioned("labels", "judging"): labels,
    versioned("perplexities", "judging"): perplexities,
    versioned("ranker's features", "judging"): ranker_features,
    versioned("LoRA on SmolVLM", "pictures", "training"): training(tiny_models.make_smolvlm),
    versioned("LoRA on BLIP", "pictures", "training"): training(make_blip),
    versioned("LoRA on a chat", "training"): training(tiny_models.make_text_chat, sees=False, as_chat=True),
    versioned("full tuning", "pictures", "training"): training(tiny_models.make_llava, tune="full"),
    versioned("CBART's losses", "cbart"): trained_cbart,
}

if __name__ == "__main__":
    record = json.loads(RECORD.read_bytes())
    for name in CASES.keys() - record.keys():  # never those that were recorded
        with TemporaryDirectory() as scratch:
            record[name] = CASES[name](Path(scratch))
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(record[name])}" for name in CASES)
    RECORD.write_text(f"{{\n{lines}\n}}\n")
