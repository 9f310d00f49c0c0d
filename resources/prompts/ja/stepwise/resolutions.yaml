# Step 3, sampled once for each resolution.
question: |-
  {{ description }}{{ incongruity }}
  こうなった意外な理由を、日本語で短く一つ考えてください。
opening: 実は
sampling: {max_tokens: 64, temperature: 0.9, top_k: 40, stop: ["\n", "。"]}
