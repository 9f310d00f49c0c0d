# Step 5. Each candidate is scored as an answer to this question.
question: |-
  この画像に付ける面白い一言を書いてください。
