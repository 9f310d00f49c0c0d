# Both papers' set-ups, as near as today's models allow; docs/ircot.md and docs/egrm.md list the differences.
# It needs OPENAI_API_KEY, a higher spending_cap, four GPUs of 80 GB, and for sarcasm the extra `yolo`.
datasets: {use: [newyorker, oxford_hic]}
coco_captions: download
resolution_pictures: 10012

models:
  gpt:
    source: gpt-6-luna
    server:
      kind: openai
      price: {input: 0.10, output: 0.50}  # the list price in October 2026
      reasoning_effort: none
      concurrency: 32
  llava_7b: {source: llava-hf/llava-1.5-7b-hf, prompting: joint}
  llava_13b: {source: llava-hf/llava-1.5-13b-hf, prompting: joint}
  # Before it is tuned, LLaVA cannot be relied on for a list of 20.
  llava_13b_stepwise: {source: llava-hf/llava-1.5-13b-hf, prompting: stepwise}
  yolo: {source: "https://github.com/ultralytics/assets/releases/download/v8.4.0/yolov5su.pt"}
  comet: {source: "https://storage.googleapis.com/ai2-mosaic-public/projects/mosaic-kgs/comet-atomic_2020_BART.zip"}
  cbart_base_yelp: {source: "https://drive.google.com/file/d/1JPPhqdapW_p2AQ9jyx0MuYeD31gHuQAD/view"}
  cbart_large_yelp: {source: "https://drive.google.com/file/d/1tbkF2yAEFJ-wE6iG2nd_iWxzCXfH2boU/view"}
  cbart_base_news: {source: "https://drive.google.com/file/d/1A6BU_hc3O5ppy89im4g3Z9hXVUkgFqnw/view"}
  cbart_large_news: {source: "https://drive.google.com/file/d/13NOAsdSnO-eLIDxdo0M-_sX2KxyrYndX/view"}
  clip: {source: openai/clip-vit-base-patch32}
  roberta_mnli: {source: FacebookAI/roberta-large-mnli}
  blip: {source: Salesforce/blip-image-captioning-base}
teacher: gpt
resolver: llava_13b_stepwise
student: llava_13b

# Appendices B and C. The position width and the two alphas are the defaults already.
candidates: 20
beta: 50
training:
  {tune: full, epochs: 1, learning_rate: 2.0e-5, batch_size: 128, answers_per_example: 1, warmup_share: 0.03}
adapters:
  captions_ce: {model: llava_7b}
  captions_pl: {model: llava_7b}
  # The EGRM paper gives no settings, so these are the usual ones for tuning BLIP on captions.
  sarcasm_ce: {model: blip, training: {epochs: 5, learning_rate: 1.0e-5, batch_size: 32, warmup_share: 0}}

sarcasm:
  dataset: senticap
  pairs: {dataset: sarcasm}
  tagger: yolo
  named_tags_only: false
  consequence: comet
  writers: [cbart_base_yelp, cbart_large_yelp, cbart_base_news, cbart_large_news]
  candidates: 36
  relation: clip
  contradiction: roberta_mnli

methods:
  # ircot_lb differs from ircot in its model as well as its bias. This row differs in the bias alone.
  ircot_lb_control: {kind: ircot, model: resolver, beta: 0, title: "IRCoT, resolver without bias"}
