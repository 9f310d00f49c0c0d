# The defaults, which are the demo. A preset, your own config.yaml, --configfile and --config lie over
# them in that order, so name only what you change. Paths are relative to the folder that you run in.

# quick, gpu, openai or paper, from resources/presets. null: the funniest models that suit a laptop.
preset: null

# A folder of pictures, or a list of folders and files. null: the built-in demo set.
images: null
# A table of image, caption, and optionally score and split; or a folder with a metadata.jsonl or .txt
# captions. Without one, the methods that need reference captions are left out.
captions: null
# Whether people wrote those captions. Only then is their row labelled "Human".
human_captions: false
# A table of image and any steps, such as description or incongruity, whose texts replace the model's.
corrections: null
# Data sets to download and use where images is null: newyorker, oxford_hic, senticap, sarcasm, contest.
# docs/datasets.md has the section's other keys.
datasets: {use: []}
# The shares of the pictures that the captions table does not place. The rest are the test set.
splits: {train: 0.5, dev: 0.2}
# The teacher describes and resolves a seeded sample of this many train pictures. null: all of them.
resolution_pictures: null
# A run with more pictures than this works on them in shards of at most about this size.
shard_size: 512

# Every random choice follows from this.
seed: 0
# The language of the captions: en or ja. Any but English needs coco_captions in that language.
language: en
# A folder of your own prompts, laid out like resources/prompts/en. It need hold only those you change.
prompts: null
# Model replies and adapters are kept here, so that nothing is computed twice. Runs may share one.
cache: cache

# A model is downloaded only when a target needs it.
# source: a hub id, a folder, or an archive or its address. revision: a hub commit, or null for the newest.
# prompting: stepwise (short questions; the default) or joint (one reply lists all the items; a
# server's default).
# precision: auto, bfloat16, float16, float32, or int8 (for a text-only model on a CPU; elsewhere as auto).
# adapter: a folder with a LoRA adapter, and perhaps a chooser; built_in is ours, which fits only SmolLM3-3B.
# server, tokenizer: for a model behind an OpenAI-compatible server; see docs/hosted.md.
# vision: false for a server's model that reads only text.
models:
  smolvlm: {source: HuggingFaceTB/SmolVLM-500M-Instruct}
  smollm3: {source: HuggingFaceTB/SmolLM3-3B, precision: int8, adapter: built_in}
  siglip: {source: google/siglip-base-patch16-224}
  e5: {source: intfloat/e5-base-v2}
  toxic_bert: {source: unitary/toxic-bert}
  mpnet: {source: sentence-transformers/all-mpnet-base-v2}
  smollm_small: {source: HuggingFaceTB/SmolLM2-360M-Instruct}
  smollm: {source: HuggingFaceTB/SmolLM2-1.7B-Instruct}
  detr: {source: facebook/detr-resnet-50}
  bart_base: {source: facebook/bart-base}
  bart_mnli: {source: facebook/bart-large-mnli}
  bert: {source: google-bert/bert-base-uncased}
  sst2: {source: distilbert/distilbert-base-uncased-finetuned-sst-2-english}

# Both the eye and the writer, as in the paper, unless those are named in the same file or a later one.
teacher: smolvlm
# Looks at the picture.
eye: null
# Works from the eye's words, and may be a text-only model. Unless it is the eye too, it is sent no picture.
writer: smollm3
# Resolves under a logit bias. If you name a teacher or a writer and no resolver, it is smolvlm.
resolver: smollm3
# Is fine-tuned.
student: smolvlm
# Another name for teacher. Any of these roles takes a name from above, a hub id, a folder, or PROVIDER:NAME
# such as ollama:qwen3.5:9b or anthropic:NAME; see docs/hosted.md.
model: null
# The address of that PROVIDER's server. null: its usual one.
url: null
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
# SmolVLM's and SmolLM3's tokenizers.
coco_captions: null

training:
  # lora, or full for all the weights but the vision tower's.
  tune: lora
  epochs: 1
  learning_rate: 1.0e-3
  # Examples in each optimiser step. An example is one picture with several of its answers.
  batch_size: 2
  answers_per_example: 10
  # The share of the steps over which the learning rate rises, before its cosine decay.
  warmup_share: 0
  lora_rank: 16
  lora_alpha: 32

# What is fine-tuned. data: captions, resolutions or sarcasm. model: a role or a model; the student by
# default. seed: the run's by default.
# position_width: alpha of the position-conditioned loss. negative_sampling: alpha of Equation 1.
# spare_gold: true leaves the gold token out of Equation 1. training: changes to the section above.
adapters:
  captions_ce: {data: captions}
  captions_pl: {data: captions, position_width: 2}
  resolutions_ce: {data: resolutions}
  resolutions_ns5: {data: resolutions, negative_sampling: 5}
  resolutions_ns1: {data: resolutions, negative_sampling: 1}
  sarcasm_ce: {data: sarcasm, training: {epochs: 3}}

# kind: reference (from the captions table), direct (one prompt), cot (a plain chain of thought), ircot
# (the five steps), chain (your own `steps`), pooled (the best candidate of the methods in its `pool`) or
# file (another system's `captions`: a table of image and caption, with one or several for a picture).
# steps: each has a name and a prompt, and may have a model or an adapter, a count and a beta.
# model or adapter: what writes a direct caption (the eye by default) or IRCoT's resolutions (the writer).
# candidates: an ircot method's own number of them.
# prompt: a direct method's prompt. beta: a number, or default. title: its name in the gallery.
# chosen_by: the model, or ranker, that picked a file's captions. If that is the judge, the row is marked.
# seed: the run's by default. optional: true keeps it out of Table 2 unless table2 names it.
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
  cot: {kind: cot, optional: true, title: Chain of thought, paper_label: GPT4-V CoT}
  quip: {kind: direct, prompt: quip, optional: true, title: Spoken line}
  joke:
    kind: chain
    steps:
      - {name: description, model: eye, prompt: scene}
      - {name: caption, model: writer, prompt: joke, count: 32}
    optional: true
    title: Joke
  sarcastic:
    kind: chain
    steps:
      - {name: description, model: eye, prompt: scene}
      - {name: caption, model: writer, prompt: sarcastic, count: 10}
    optional: true
    title: Sarcastic
  pooled: {kind: pooled, pool: [simple, quip, ircot], optional: true, title: Pooled}

# The methods in Table 1.
table1: [reference, simple, cot]
# The methods in Table 2, the gallery and the verdicts. null: all but the optional ones, in the order above.
table2: null
# The method behind results/captioned/, which `wisecrack caption` makes.
captioner: joke
# What holds offensive captions back from results/captioned/: classifier, teacher or none.
# It also hides offensive texts in the galleries. classifier: e5, which gets the weights that we ship, or a
# classifier of toxic comments, such as toxic_bert.
screen: {by: classifier, classifier: e5}
# The method that offensiveness.parquet rates.
offensiveness: ircot_ns_lb

metrics:
  # simple; icu, which also splits Japanese; or ptb, pycocoevalcap's, which needs Java and the extra `ptb`.
  tokenizer: simple
  # The model that judges whether a caption fits its own picture.
  grounding: siglip
  # table2_differences.csv and the judge set each method against this one.
  baseline: simple

# The searches behind sweeps.csv and figures/. They run on the dev split.
sweeps:
  # Which of the searches below to run.
  run: [position_width, beta, alpha, alpha_beta]
  # Each point is trained and sampled with each of these. null: the run's seed.
  seeds: null
  # What a search's winner is best at.
  metric: self_cider
  # true: each searched method takes its winner's values, in Table 2 and wherever else it is used.
  use_winners: false
  # A method, and values for one or two of position_width, negative_sampling and beta.
  searches:
    position_width: {method: trained_pl, position_width: [2, 4, 6]}
    beta: {method: ircot_lb, beta: [0, 25, 50, 75, 100]}
    alpha: {method: ircot_ns, negative_sampling: [0, 0.5, 1, 5, 10]}
    alpha_beta: {method: ircot_ns_lb, negative_sampling: [0, 0.5, 1, 5, 10], beta: [0, 50]}

pooled:
  # Candidates from each direct method in a pool. An IRCoT method brings its own.
  samples: 16

ranker:
  # What the ranker learns from: download for the public ratings, or a table of image, caption and score.
  # funniness.csv sets the methods against these captions too. null: use the weights that we ship.
  ratings: null
  # The folder of that table's pictures. null: beside the table.
  pictures: null
  # The text encoder that it reads captions with.
  encoder: mpnet

# Who gives the verdicts of funniness.csv and judge.csv.
judge:
  # ranker, or a model or role that sees pictures. Naming one adds its win rates to Table 2.
  # null: the crowd ranker, or the eye in any language but English.
  model: null
  # The most captions in a method's group for a picture. 1: only the caption that the method chose.
  group_size: 10
  # How many of the crowd's pairs a model is tested on. They are from ranker.ratings, or else downloaded.
  crowd_pairs: 200

voting:
  # Where votes are kept.
  folder: votes
  # People see a seeded sample of this many test pictures. null: all of them.
  pictures: null
  # The methods of Table 3.
  best_of: [simple, ircot, ircot_lb, ircot_res, ircot_ns, ircot_ns_lb]
  # The method that Table 4 sets against the reference.
  against_reference: ircot_ns_lb

sarcasm:
  # A data set whose test pictures to use where images is null. null: the run's own test pictures.
  dataset: null
  # The folder of WordNet and its kin. null: one in your user cache folder.
  lexicons: null
  # The object detector, and how many of its tags become keywords.
  tagger: detr
  most_tags: 2
  # true: use only the tags that the sentimental caption names too. The paper uses any.
  named_tags_only: true
  # A table of image and caption, whose captions take the place of the teacher's sentimental ones.
  sentiments: null
  # What infers a consequence: COMET, or a model or role that is asked.
  consequence: smollm3
  # What writes second sentences: any mix of CBART, plain BART, and models or roles that are asked.
  writers: [smollm3, bart_base]
  # The most candidates that are ranked for a picture. The paper has 36 on average.
  candidates: 12
  # The models of Equation 2's three factors.
  relation: siglip
  contradiction: bart_mnli
  grammar: bert
  # A text file, one sentence a line, that SC-R3 and SC-MTS retrieve from. null: WordNet's examples.
  corpus: null
  # SC-MTS's models: one finds the words that carry sentiment, and the other writes.
  sentiment_classifier: sst2
  rewriter: smollm3
  # What adapters with `data: sarcasm` learn from: a folder and its captions table, else a data set, else
  # the demo's model-written pairs.
  pairs: {images: null, captions: null, dataset: null}
  # CBART models to train, by a name that writers can then list. docs/egrm.md has the keys.
  cbart: {}
  # kind: egrm, r3, mts, tuned with an adapter, or chain for the chain of that name under `methods` above.
  # keywords: both, tags or consequence.
  # weights: the powers of relation, sarcasticness and grammaticality, each 1 by default.
  methods:
    sc_mts: {kind: mts, title: SC-MTS (approximation), paper_label: SC-MTS (approximation)}
    blip: {kind: tuned, adapter: sarcasm_ce, title: Fine-tuned captioner, paper_label: BLIP}
    sc_r3: {kind: r3, title: SC-R3, paper_label: SC-R3}
    egrm: {kind: egrm, title: EGRM, paper_label: EGRM}
    egrm_wo_cs: {kind: egrm, keywords: tags, title: No consequence, paper_label: EGRM-woCS}
    egrm_wo_tag: {kind: egrm, keywords: consequence, title: No tags, paper_label: EGRM-woTag}
    egrm_wo_s: {kind: egrm, weights: {sarcasticness: 0}, title: No sarcasticness, paper_label: EGRM-woS}
    egrm_wo_gi:
      kind: egrm
      weights: {relation: 0, grammaticality: 0}
      title: Sarcasticness alone
      paper_label: EGRM-woGI
    sarcastic: {kind: chain, title: Our chain}
  # The methods in sarcasm/table1.csv, and the one behind results/sarcasm/captioned/.
  table1: [sc_mts, blip, sc_r3, egrm, egrm_wo_cs, egrm_wo_tag, egrm_wo_s, egrm_wo_gi]
  captioner: egrm
