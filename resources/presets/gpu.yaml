# For one card with 24 GB. Nothing leaves the machine.
models:
  qwen: {source: Qwen/Qwen3.5-9B, prompting: joint}
  llava_7b: {source: llava-hf/llava-1.5-7b-hf, prompting: stepwise}
teacher: qwen
resolver: qwen
student: llava_7b
candidates: 20
# The built-in counts fit neither tokenizer.
coco_captions: download
training: {epochs: 3, learning_rate: 2.0e-4, answers_per_example: 20}
sarcasm: {consequence: teacher, writers: [teacher], rewriter: teacher, candidates: 36}
