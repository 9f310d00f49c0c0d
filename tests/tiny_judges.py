"""The models that judge texts and pictures: real classes with tiny random weights, and no download."""

import string

import torch
import transformers as tf
from tokenizers.pre_tokenizers import ByteLevel

from tiny_models import VISION, WORDS

POSITIONS = 66
ENCODER = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
}
NLI_LABELS = ("NEUTRAL", "CONTRADICTION", "ENTAILMENT")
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


def make_bert(folder):
    return save_encoder(folder, tf.BertForMaskedLM, bert_tokenizer(), POSITIONS)


def make_roberta(folder):
    return save_encoder(folder, tf.RobertaForMaskedLM, roberta_tokenizer(), POSITIONS)


def make_classifier(folder, labels, multi_label=False):
    settings = labelled(labels) | {"problem_type": "multi_label_classification" if multi_label else None}
    return save_encoder(folder, tf.BertForSequenceClassification, bert_tokenizer(), POSITIONS, **settings)


def make_nli(folder):
    model_class = tf.RobertaForSequenceClassification
    return save_encoder(folder, model_class, roberta_tokenizer(), 258, **labelled(NLI_LABELS))


def make_bart_nli(folder):
    tokenizer = roberta_tokenizer()
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = tf.BartConfig(
        vocab_size=len(tokenizer),
        d_model=16,
        max_position_embeddings=256,
        init_std=0.3,
        **{f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()},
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
