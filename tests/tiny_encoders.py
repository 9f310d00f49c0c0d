"""The crowd ranker's encoder as its real class, with tiny random weights."""

import string

import torch
import transformers as tf


def make_mpnet(folder, seed=0):
    """It reads letter by letter. The shipped ranker refuses it, so train one with it."""
    torch.manual_seed(seed)
    letters = string.ascii_lowercase + string.digits
    tokens = ["<s>", "<pad>", "</s>", "[UNK]", "<mask>", *string.punctuation, *letters]
    tokens += [f"##{letter}" for letter in letters]
    config = tf.MPNetConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        initializer_range=0.2,
    )
    tf.MPNetModel(config).save_pretrained(folder)
    tf.MPNetTokenizer({token: place for place, token in enumerate(tokens)}).save_pretrained(folder)
    return folder
