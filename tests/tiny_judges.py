"""The models that judge texts and pictures: real classes with tiny random weights, and no download."""

import string
import tempfile
from pathlib import Path

import torch
import transformers as tf
from tokenizers.pre_tokenizers import ByteLevel

from tiny_models import VISION, WORDS
from wisecrack.models.yolo import contained_ultralytics

POSITIONS = 66
ENCODER = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
}
HALF = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
TWO_HALVES = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in HALF.items()}
NLI_LABELS = ("NEUTRAL", "CONTRADICTION", "ENTAILMENT")
OBJECTS = ("N/A", "boat", "hat", "traffic light")
BYTES = sorted(ByteLevel.alphabet())


def numbered(tokens):
    return {token: index for index, token in enumerate(dict.fromkeys(tokens))}


def labelled(labels):
    return {"id2label": dict(enumerate(labels)), "label2id": numbered(labels)}


def bert_tokenizer():
    letters = string.ascii_lowercase + string.digits
    pieces = [*WORDS.split(), *letters, *string.punctuation, *(f"##{letter}" for letter in letters)]
    return tf.BertTokenizer(numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces]))


def roberta_tokenizer():
    """One token for each byte."""
    return tf.RobertaTokenizer(numbered(["<s>", "<pad>", "</s>", "<unk>", "<mask>", *BYTES]), merges=[])


def save(folder, model_class, config, processor):
    torch.manual_seed(0)
    model_class(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def save_encoder(folder, model_class, tokenizer, positions, **settings):
    sizes = ENCODER | {"vocab_size": len(tokenizer), "max_position_embeddings": positions}
    return save(folder, model_class, model_class.config_class(**sizes, **settings), tokenizer)


def make_bert(folder, positions=POSITIONS):
    return save_encoder(folder, tf.BertForMaskedLM, bert_tokenizer(), positions)


def make_roberta(folder):
    return save_encoder(folder, tf.RobertaForMaskedLM, roberta_tokenizer(), POSITIONS)


def make_classifier(folder, labels, multi_label=False):
    settings = labelled(labels) | {"problem_type": "multi_label_classification" if multi_label else None}
    return save_encoder(folder, tf.BertForSequenceClassification, bert_tokenizer(), POSITIONS, **settings)


def make_screen(folder, toxic=False):
    """It finds every text harmless, or else every text toxic."""
    make_classifier(folder, ["toxic", "identity_hate"], multi_label=True)
    model = tf.AutoModelForSequenceClassification.from_pretrained(folder)
    torch.nn.init.constant_(model.classifier.bias, 30 if toxic else -30)
    model.save_pretrained(folder)
    return folder


def make_nli(folder):
    model_class = tf.RobertaForSequenceClassification
    return save_encoder(folder, model_class, roberta_tokenizer(), 258, **labelled(NLI_LABELS))


def make_bart_nli(folder):
    tokenizer = roberta_tokenizer()
    config = tf.BartConfig(
        vocab_size=len(tokenizer),
        d_model=16,
        max_position_embeddings=256,
        init_std=0.3,
        **TWO_HALVES,
        **labelled(["contradiction", "neutral", "entailment"]),
    )
    return save(folder, tf.BartForSequenceClassification, config, tokenizer)


def make_clip(folder):
    """As in OpenAI's files, the end token has the highest id and also pads, and the config calls it 2."""
    pieces = [*BYTES, *(f"{byte}</w>" for byte in BYTES), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = tf.CLIPTokenizer(numbered(pieces), merges=[])
    text = ENCODER | {"vocab_size": len(tokenizer), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    images = tf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32})
    config = tf.CLIPConfig(text_config=text, vision_config=VISION, projection_dim=16)
    return save(folder, tf.CLIPModel, config, tf.CLIPProcessor(images, tokenizer))


@torch.no_grad()
def make_detr(folder, sees="boat", confidence=0.95):
    """With a backbone from timm, as the real one has. Whatever the picture, each of three queries `sees`."""
    torch.manual_seed(0)
    backbone = tf.TimmBackboneConfig(backbone="test_resnet", out_indices=[4])
    config = tf.DetrConfig(
        backbone_config=backbone, d_model=32, num_queries=3, **TWO_HALVES, **labelled(OBJECTS)
    )
    model = tf.DetrForObjectDetection(config)
    # The last class is "no object".
    chances = [confidence * (name == sees) + 1e-6 for name in OBJECTS] + [1 - confidence]
    model.class_labels_classifier.bias[:] = torch.tensor(chances).log()
    model.class_labels_classifier.weight *= 0.1
    model.save_pretrained(folder)
    tf.DetrImageProcessor(size={"shortest_edge": 64, "longest_edge": 1333}).save_pretrained(folder)
    return folder


@torch.no_grad()
def make_yolo(folder, task="detect"):
    """Returns a file. Whatever the picture, it finds boats, and hats with less confidence."""
    torch.manual_seed(0)
    head = [[[4, 5], 1, "Detect", ["nc"]]] if task == "detect" else [[-1, 1, "Classify", ["nc"]]]
    layout = {"nc": 3, "backbone": [[-1, 1, "Conv", [8, 3, 2]] for _ in range(6)], "head": head}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as cache, contained_ultralytics(Path(cache)):
        from ultralytics.nn.tasks import ClassificationModel, DetectionModel

        model = (DetectionModel if task == "detect" else ClassificationModel)(layout, verbose=False)
    model.names = dict(enumerate(OBJECTS[1:]))
    if task == "detect":
        for classes, biases in zip(model.model[-1].cv3, ([2, -9, -9], [-9, 0, -9]), strict=True):
            classes[-1].bias[:] = torch.tensor(biases)
    torch.save({"model": model, "train_args": {"task": task}}, folder / "tiny-yolo.pt")
    return folder / "tiny-yolo.pt"
