# Step 3 for a fine-tuned resolver.
question: |-
  {{ description }}{{ incongruity }}
  説明してください。
opening: 実は
sampling: {max_tokens: 64, temperature: 0.9, top_k: 40, stop: ["\n", "。"]}
