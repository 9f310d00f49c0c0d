# The IRCoT paper's set-up, as near as today's models allow; docs/paper.md lists the differences.
# It needs OPENAI_API_KEY, a higher spending_cap, and a GPU with 40 GB or more.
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
teacher: gpt
resolver: llava_13b_stepwise
student: llava_13b

# Appendices B and C. The position width and the two alphas are the defaults already.
candidates: 20
beta: 50
training: {epochs: 1, learning_rate: 2.0e-5, batch_size: 128, answers_per_example: 1, warmup_share: 0.03}
adapters:
  captions_ce: {model: llava_7b}
  captions_pl: {model: llava_7b}

methods:
  # ircot_lb differs from ircot in its model as well as its bias. This row differs in the bias alone.
  ircot_lb_control: {kind: ircot, model: resolver, beta: 0, title: "IRCoT, resolver without bias"}
