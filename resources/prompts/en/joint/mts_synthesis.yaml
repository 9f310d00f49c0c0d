# SC-MTS, stage 4.
question: |-
  Praise: {{ praise }}
  Trouble: {{ situation }}

  Join the two into one short sarcastic sentence. Reply with that sentence alone.
picture: false
sampling: {max_tokens: 100}
