# Step 2.
question: |-
  この画像についてのメモ:{{ description }}

  見た人が思わず二度見するのはどこですか。一つ選び、日本語の一文で答えてください。
sampling: {max_tokens: 200}
