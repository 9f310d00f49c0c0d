"""BLIP's real captioning classes with tiny random weights, built without a download."""

import string

import torch
import transformers as tf

from tiny_models import VISION, WORDS

SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def make_blip(folder):
    torch.manual_seed(4)
    letters = string.ascii_lowercase + string.digits
    pieces = [*SPECIALS, *WORDS.split(), *letters, *string.punctuation, *(f"##{c}" for c in letters)]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    processor = tf.BlipProcessor(
        tf.BlipImageProcessor(size={"height": 32, "width": 32}), tf.BertTokenizer(vocabulary)
    )
    text = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "initializer_range": 0.2,
        # As in the real model, the first token and one more lie past the tokenizer's own.
        "vocab_size": len(vocabulary) + 2,
        "bos_token_id": len(vocabulary),
        "sep_token_id": vocabulary["[SEP]"],
    }
    model = tf.BlipForConditionalGeneration(tf.BlipConfig(text_config=text, vision_config=VISION))
    favour_words(model, vocabulary)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@torch.no_grad()
def favour_words(model, vocabulary):
    """Make the random model write short runs of whole words, and end them, as a real one does."""
    decoder, end = model.text_decoder, vocabulary["[SEP]"]
    head = decoder.get_output_embeddings()
    head.bias[:] = -12.0
    head.bias[[vocabulary[word] for word in WORDS.split()]] = 0.0
    # One coordinate counts the tokens. No layer writes to it, and only the end token reads it.
    positions = decoder.bert.embeddings.position_embeddings.weight
    positions[:, 0] = 0.035 * torch.arange(len(positions))
    for name, weight in decoder.named_parameters():
        if name.endswith(("output.dense.weight", "transform.dense.weight")):
            weight[0] = 0.0
            weight[1:] -= weight[1:].mean(dim=0)  # or a norm would shift it
        if name.endswith("output.LayerNorm.weight"):
            weight[0] = 1.5  # makes up for its shrinking share
    decoder.cls.predictions.transform.dense.weight[0, 0] = 2.0
    head.weight[:, 0] = head.weight[end] = 0.0
    head.weight[end, 0], head.bias[end] = 4.0, -6.0
