# What the baselines are trained to answer with a reference caption, and then asked.
question: |-
  この画像に付ける面白い一言を書いてください。
sampling: {max_tokens: 200}
