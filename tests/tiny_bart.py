"""A BART and a CBART with tiny random weights. Any text can be read, and common words are written."""

import json

import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

WORDS = """. , a an the and but to of in on at by with for from is are was will can has have not so very
this that it he she they we i you my his her man woman person people dog cat bird fish horse bus car train
boat kite ball surfboard banana umbrella table street beach water sky rain sun day time food good bad nice
great lovely big small old new red green blue sits runs rides holds eats looks loves gets get go goes fall
down up crash spill wet late traffic jam mess delay""".split()  # noqa: SIM905
SPACE = "Ġ"  # as byte-level BPE spells it
WIDTH = 32


def make_bart(folder):
    """Laid out like a model from the hub."""
    _model(_write_vocabulary(folder)).save_pretrained(folder)
    BartTokenizer.from_pretrained(folder).save_pretrained(folder)
    return folder


def make_cbart(folder):
    """Laid out like the released ones: by transformers 3.0.2 and torch 1.4, with no tokenizer.json."""
    model = _model(_write_vocabulary(folder))
    weights = {name: tensor for name, tensor in model.state_dict().items() if name != "lm_head.weight"}
    weights |= {
        "classification_head.dense.weight": torch.randn(WIDTH, WIDTH) / WIDTH**0.5,
        "classification_head.dense.bias": torch.zeros(WIDTH),
        "classification_head.out_proj.weight": torch.randn(3, WIDTH) / WIDTH**0.5,
        "classification_head.out_proj.bias": torch.tensor([0.0, -0.5, 0.3]),
    }
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)

    kept = ("model_type", "vocab_size", "d_model", "max_position_embeddings", "encoder_", "decoder_")
    config = {key: value for key, value in model.config.to_dict().items() if key.startswith(kept)}
    old = {"classif_dropout": 0.0, "extra_pos_embeddings": 2, "normalize_before": False, "num_beams": 4}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": True}
    specials = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>", "mask": "<mask>"}
    files = {
        "config.json": config | old | {"architectures": ["BartForTextInfill"], "encoder_loss_type": 0},
        "tokenizer_config.json": {"model_max_length": 1024},
        "special_tokens_map.json": {f"{key}_token": {"content": s} | flags for key, s in specials.items()},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def _write_vocabulary(folder):
    """Each of WORDS is one token, merged from left to right. Other words fall into pieces."""
    grown = sorted({SPACE + word[:end] for word in WORDS for end in range(1, len(word) + 1)})
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *sorted(ByteLevel.alphabet()), *grown, "<mask>"]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    merges = "".join(f"{token[:-1]} {token[-1]}\n" for token in grown)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text(f"#version: 0.2\n{merges}", encoding="utf-8")
    return vocabulary


def _model(vocabulary):
    torch.manual_seed(0)
    shape = {"layers": 1, "attention_heads": 2, "ffn_dim": WIDTH}
    stacks = {f"{stack}_{key}": value for stack in ("encoder", "decoder") for key, value in shape.items()}
    config = BartConfig(vocab_size=len(vocabulary), d_model=WIDTH, max_position_embeddings=256, **stacks)
    model = BartForConditionalGeneration(config)
    model.final_logits_bias[0, [vocabulary[SPACE + word] for word in WORDS]] = 8
    return model
