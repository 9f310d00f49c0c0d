# The first half of Table 1's chain of thought.
question: |-
  この画像のどこが笑えそうか、日本語で順に考えてください。
opening: まず、
sampling: {max_tokens: 160, temperature: 0.7, top_k: 40, stop: ["\n"]}
