# Step 4, asked once for each resolution.
question: |-
  {{ incongruity }}{{ resolution }}
  画像の登場人物がその理由をさらりと口にする、気の利いたせりふを日本語で一つ書いてください。
opening: 「
sampling: {max_tokens: 64, temperature: 0.8, top_k: 40, stop: ["\n", "」"]}
