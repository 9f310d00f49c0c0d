# Step 2.
question: |-
  {{ description }}
  この画像でいちばん奇妙なことは何ですか。日本語の一文で答えてください。
sampling: {max_tokens: 80, temperature: 0, stop: ["\n", "。"]}
