# The baseline without a chain of thought.
question: |-
  この画像に付ける面白い一言を、日本語で一つ書いてください。その一言だけを答えてください。
sampling: {max_tokens: 200}
