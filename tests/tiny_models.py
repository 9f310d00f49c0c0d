"""Real model classes with tiny random weights, built without a download."""

import string

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

WORDS = """a the is in on of and dream symbol joke costume party cat dog fish cow moon beach snow hat boat
tree rain lunch late again lost found happy tired big small red blue holiday office boss ticket wrong maybe"""
TEXT = {
    "model_type": "llama",
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 4096,
    "initializer_range": 0.1,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
    "initializer_range": 0.2,
}
PARTS = "{% for part in messages[0].content %}{{ part.text if part.type == 'text' else PICTURE }}{% endfor %}"


def tiny_tokenizer(metaspace, specials):
    """Byte-level as SmolVLM's is, or with a mark before each word as LLaVA's is."""
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    if metaspace:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
    words = WORDS.split()
    corpus = [f" {word}" for word in [*words, *map(str.capitalize, words)]] * 5 + [string.printable[:97]]
    specials = ["<unk>", "<s>", "</s>", "<pad>", "<image>", *specials]
    trainer = trainers.BpeTrainer(
        vocab_size=600, min_frequency=2, special_tokens=specials, show_progress=False
    )
    tokenizer.train_from_iterator(corpus, trainer)
    if metaspace:
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="<unk>", bos_token="<s>", eos_token="</s>", pad_token="<pad>"
    )


def text_config(tokenizer):
    return TEXT | {"vocab_size": len(tokenizer), "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 3}


def save(folder, model, processor):
    if model.can_generate():
        model.generation_config.eos_token_id = 2
        favour_words(model, processor.tokenizer)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@torch.no_grad()
def favour_words(model, tokenizer):
    """Make the random model write short runs of whole words, and end them, as a real one does."""
    liked = [tokenizer.encode(f"a {word}")[-1] for word in WORDS.split()]
    head = model.get_output_embeddings().weight
    # One coordinate that is large in every state acts as the bias that the head lacks.
    model.get_input_embeddings().weight[:, 0] = 3.0
    model.get_decoder().norm.weight[1:] = 3.0
    head[:, 0] = -1.0
    head[liked, 0] = 0.3
    head[tokenizer.eos_token_id] = 0.0
    head[tokenizer.eos_token_id, 0] = 0.65


def make_smolvlm(folder):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer(False, ["<fake_token_around_image>", "<global-img>", "<end_of_utterance>"])
    images = tf.Idefics3ImageProcessor(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    template = "<s>User:" + PARTS.replace("PICTURE", "'<image>'") + "<end_of_utterance>\nAssistant:"
    processor = tf.Idefics3Processor(images, tokenizer, image_seq_len=4, chat_template=template)
    config = tf.Idefics3Config(
        text_config=text_config(tokenizer),
        vision_config=VISION,
        scale_factor=2,
        image_token_id=4,
        pad_token_id=3,
    )
    return save(folder, tf.Idefics3ForConditionalGeneration(config), processor)


def make_llava(folder):
    torch.manual_seed(1)
    tokenizer = tiny_tokenizer(True, [])
    processor = tf.LlavaProcessor(
        tf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32}),
        tokenizer,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template="USER: " + PARTS.replace("PICTURE", "'<image>\\n'") + " ASSISTANT:",
    )
    config = tf.LlavaConfig(
        text_config=text_config(tokenizer) | {"num_key_value_heads": 4},
        vision_config=VISION | {"model_type": "clip_vision_model"},
        image_token_index=4,
        image_seq_length=16,
    )
    return save(folder, tf.LlavaForConditionalGeneration(config), processor)


def make_text_model(folder, architecture="llama"):
    torch.manual_seed(4)
    tokenizer = tiny_tokenizer(False, [])
    settings = text_config(tokenizer)
    if architecture == "gpt2":
        settings = {
            key: settings[key] for key in settings if key not in ("intermediate_size", "num_key_value_heads")
        }
    model = tf.AutoModelForCausalLM.from_config(
        tf.AutoConfig.for_model(**settings | {"model_type": architecture})
    )
    if architecture == "llama":
        favour_words(model, tokenizer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_text_chat(folder, architecture="smollm3"):
    """Like SmolLM3's, its template tells the date and starts reasoning, unless each is turned off."""
    torch.manual_seed(5)
    tokenizer = tiny_tokenizer(False, [])
    tokenizer.add_tokens(["<think>", "</think>"])
    tokenizer.chat_template = (
        "<s>system\n{% if '/system_override' not in messages[0].content %}"
        "Today is {{ strftime_now('%d %B %Y') }}. Think at length.{% endif %}</s>{{ '\\n' }}"
        "<s>user\n{{ messages[-1].content }}</s>\n<s>assistant\n"
        "<think>{% if enable_thinking is false %}</think>{{ '\\n' }}{% endif %}"
    )
    settings = text_config(tokenizer) | {"model_type": architecture, "tie_word_embeddings": False}
    if architecture == "smollm3":
        settings["no_rope_layer_interval"] = 2
    model = tf.AutoModelForCausalLM.from_config(tf.AutoConfig.for_model(**settings))
    favour_words(model, tokenizer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_qwen(folder):
    """Qwen3.5: linear attention, M-RoPE, pictures of any size, and reasoning unless it is turned off."""
    torch.manual_seed(3)
    marks = ["<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
    tokenizer = tiny_tokenizer(False, marks)
    tokenizer.add_tokens(["<think>", "</think>"])
    turn = PARTS.replace("PICTURE", "'<|vision_start|><|image_pad|><|vision_end|>'")
    thinking = "<think>{% if enable_thinking is false %}</think>{{ '\\n' }}{% endif %}"
    processor = tf.Qwen3VLProcessor(
        tf.Qwen2VLImageProcessor(patch_size=32, size={"shortest_edge": 64**2, "longest_edge": 4096**2}),
        tokenizer,
        tf.Qwen3VLVideoProcessor(),
        chat_template=f"<s>user\n{turn}</s>\n<s>assistant\n{thinking}",
    )
    text = text_config(tokenizer) | {
        "model_type": "qwen3_5_text",
        "layer_types": ["linear_attention", "full_attention"],
        "head_dim": 16,
        "rope_parameters": {"rope_type": "default", "partial_rotary_factor": 0.5, "mrope_section": [2, 1, 1]},
        **{f"linear_num_{part}_heads": 2 for part in ("key", "value")},
        **{f"linear_{part}_head_dim": 8 for part in ("key", "value")},
    }
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 32, "num_heads": 2, "patch_size": 32}
    names = ("vision_start_token_id", "vision_end_token_id", "image_token_id", "video_token_id")
    config = tf.Qwen3_5Config(
        text_config=text,
        vision_config=vision
        | {"out_hidden_size": 32, "num_position_embeddings": 16, "initializer_range": 0.2},
        **dict(zip(names, tokenizer.convert_tokens_to_ids(marks), strict=True)),
    )
    model = tf.Qwen3_5ForConditionalGeneration(config)
    # Its attention is gated, and would otherwise be too faint for the picture to change a word.
    model.get_decoder().layers[1].self_attn.o_proj.weight.data[1:] *= 4
    return save(folder, model, processor)


def make_siglip(folder):
    torch.manual_seed(2)
    tokenizer = tiny_tokenizer(False, [])
    text = {key: VISION[key] for key in VISION if key not in ("image_size", "patch_size")}
    text |= {"vocab_size": len(tokenizer), "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 3}
    model = tf.SiglipModel(tf.SiglipConfig(text_config=text, vision_config=VISION))
    processor = tf.SiglipProcessor(tf.SiglipImageProcessor(size={"height": 32, "width": 32}), tokenizer)
    return save(folder, model, processor)
