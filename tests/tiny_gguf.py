"""A text-only Llama with tiny random weights, in the file that llama.cpp and Ollama read."""

import gguf
import numpy as np
from tokenizers.pre_tokenizers import ByteLevel

from loopback_server import WORDS

SPACE = "Ġ"  # as byte-level BPE spells it
WIDTH = 64
GROWN = sorted({SPACE + word[:end] for word in WORDS.split() for end in range(1, len(word) + 1)})
SPECIAL = ["<|im_start|>", "<|im_end|>"]
TOKENS = [*SPECIAL, *sorted(ByteLevel.alphabet()), *GROWN]
CHAT = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def token_of(word):
    return TOKENS.index(SPACE + word)


def make_gguf(path):
    """It writes WORDS, and ends a string or a reply after a few."""
    file = gguf.GGUFWriter(path, "llama")
    file.add_context_length(4096)
    file.add_embedding_length(WIDTH)
    file.add_feed_forward_length(WIDTH)
    file.add_block_count(1)
    file.add_head_count(1)
    file.add_head_count_kv(1)
    file.add_layer_norm_rms_eps(1e-5)
    file.add_file_type(gguf.LlamaFileType.ALL_F32)
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("gpt-2")
    file.add_token_list(TOKENS)
    file.add_token_types([gguf.TokenType.CONTROL if t in SPECIAL else gguf.TokenType.NORMAL for t in TOKENS])
    file.add_token_merges([f"{token[:-1]} {token[-1]}" for token in GROWN])
    file.add_bos_token_id(0)
    file.add_eos_token_id(1)
    file.add_chat_template(CHAT)
    for name, tensor in _weights().items():
        file.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return path


def _weights():
    luck = np.random.default_rng(0)
    embeddings, head = luck.normal(0, 0.02, (2, len(TOKENS), WIDTH))
    # One feature is always on, so the head's first column acts as a bias.
    embeddings[:, 0] = 10
    head[[*map(token_of, WORDS.split()), 1, TOKENS.index('"')], 0] = 2
    layers = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    weights = {f"blk.0.{name}": luck.normal(0, 0.02, (WIDTH, WIDTH)) for name in layers}
    weights |= dict.fromkeys(["blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"], np.ones(WIDTH))
    return weights | {"token_embd": embeddings, "output": head}
