# The defaults, which are the demo. A preset, your own config.yaml, --configfile and --config lie over
# them in that order, so name only what you change. Paths are relative to the folder that you run in.

# gpu, openai or paper, from resources/presets. null: small models, for any laptop.
preset: null

# A folder of pictures, or a list of folders and files. null: the built-in demo set.
images: null
# A table of image, caption, and optionally score and split. Without one, the methods that need
# reference captions are left out.
captions: null
# Whether people wrote those captions. Only then is their row labelled "Human".
human_captions: false
# A table of image, description and incongruity, which take the place of the model's.
corrections: null
# Data sets to download and use where images is null: newyorker, oxford_hic, senticap, sarcasm.
# docs/datasets.md has the section's other keys.
datasets: {use: []}
# The shares of the pictures that the captions table does not place. The rest are the test set.
splits: {train: 0.5, dev: 0.2}
# The teacher describes and resolves a seeded sample of this many train pictures. null: all of them.
resolution_pictures: null

# Every random choice follows from this.
seed: 0
# The language of the prompts and stop words.
language: en
# A folder of your own prompts, laid out like resources/prompts/en. It need hold only those you change.
prompts: null
# Model replies and adapters are kept here, so that nothing is computed twice. Runs may share one.
cache: cache

# source: a hub id or a folder. revision: a hub commit, or null for the newest.
# prompting: stepwise (short questions; the default) or joint (one reply lists all the items; a
# server's default).
# precision: auto, bfloat16, float16 or float32.
# server, tokenizer: for a model behind an OpenAI-compatible server; see docs/hosted.md.
models:
  smolvlm: {source: HuggingFaceTB/SmolVLM-500M-Instruct}
  siglip: {source: google/siglip-base-patch16-224}

# Describes, writes the resolution data set, and writes and selects the captions.
teacher: smolvlm
# Resolves under a logit bias.
resolver: smolvlm
# Is fine-tuned.
student: smolvlm
# The most dollars that hosted models may cost, over all the runs that share the cache.
spending_cap: 5

# Resolutions for each picture, and so candidate captions. The paper uses 20.
candidates: 8
# The strength of the logit bias (Equation 2), for the methods that say `beta: default`.
beta: 50

penalty:
  # resolutions: learn the weights from the training pictures. built_in: use those that we ship.
  source: resolutions
  # A token counts only if the resolutions of this many pictures use it.
  min_pictures: 3
  # true: penalise tokens exactly as the paper counts them, with fragments and without other spellings.
  literal: false
  # Keep only this many of the heaviest tokens. null: all.
  most_tokens: null

# A COCO captions file to count words in, or `download`. null: built-in counts, which fit only
# SmolVLM's tokenizer.
coco_captions: null

training:
  epochs: 1
  learning_rate: 1.0e-3
  # Examples in each optimiser step. An example is one picture with several of its answers.
  batch_size: 2
  answers_per_example: 10
  # The share of the steps over which the learning rate rises, before its cosine decay.
  warmup_share: 0
  lora_rank: 16
  lora_alpha: 32

# What is fine-tuned. data: captions or resolutions. model: a role or a model; the student by default.
# position_width: alpha of the position-conditioned loss. negative_sampling: alpha of Equation 1.
# spare_gold: true leaves the gold token out of Equation 1. training: changes to the section above.
adapters:
  captions_ce: {data: captions}
  captions_pl: {data: captions, position_width: 2}
  resolutions_ce: {data: resolutions}
  resolutions_ns5: {data: resolutions, negative_sampling: 5}
  resolutions_ns1: {data: resolutions, negative_sampling: 1}

# kind: reference (from the captions table), direct (one prompt) or ircot (the five steps).
# model or adapter: what writes a direct caption, or IRCoT's resolutions; the teacher by default.
# prompt: a direct method's prompt. beta: a number, or default. title: its name in the gallery.
methods:
  reference: {kind: reference, title: Reference}
  trained_ce:
    kind: direct
    adapter: captions_ce
    prompt: trained_captions
    title: Fine-tuned
    paper_label: LLaVA
  trained_pl:
    kind: direct
    adapter: captions_pl
    prompt: trained_captions
    title: Fine-tuned, position loss
    paper_label: LLaVA PL
  simple: {kind: direct, prompt: simple, title: Simple prompt, paper_label: w/o IRCoT GPT4-V}
  ircot: {kind: ircot, title: IRCoT, paper_label: GPT4-V}
  ircot_lb:
    {kind: ircot, model: resolver, beta: default, title: IRCoT + bias, paper_label: GPT4-V LB}
  ircot_res:
    {kind: ircot, adapter: resolutions_ce, title: "IRCoT, tuned resolver", paper_label: LLaVA Res}
  ircot_ns:
    kind: ircot
    adapter: resolutions_ns5
    title: IRCoT + negative sampling
    paper_label: LLaVA NS Res
  ircot_ns_lb:
    kind: ircot
    adapter: resolutions_ns1
    beta: default
    title: IRCoT + negative sampling + bias
    paper_label: LLaVA NS+LB Res

# The methods in Table 2 and the gallery. null: all of them, in the order above.
table2: null
# The method behind results/captioned/, which `wisecrack caption` makes.
captioner: ircot_lb

metrics:
  # simple, or ptb for pycocoevalcap's, which needs Java and the extra `ptb`.
  tokenizer: simple
  # The model that judges whether a caption fits its own picture.
  grounding: siglip
  # table2_differences.csv sets each method against this one.
  baseline: simple
