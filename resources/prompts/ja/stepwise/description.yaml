# Step 1.
question: |-
  この画像では何が起きていますか。日本語で答えてください。
sampling: {max_tokens: 128, temperature: 0, stop: ["\n"]}
