# The baseline without a chain of thought.
question: |-
  この画像の登場人物が言いそうな短い冗談を、日本語で書いてください。
opening: 「
sampling: {max_tokens: 64, temperature: 0.8, top_k: 40, stop: ["\n", "」"]}
