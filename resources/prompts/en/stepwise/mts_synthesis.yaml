# SC-MTS, stage 4. Text for a language model to continue.
question: |-
  Each remark joins the praise and the trouble into one sarcastic sentence.

  Praise: I love waiting for my train.
  Trouble: a delay of two hours
  Remark: I love waiting two extra hours for my train.

  Praise: It is wonderful to have a cat on the sofa.
  Trouble: the cushions were torn to shreds
  Remark: It is wonderful to have a cat shred the sofa cushions.

  Praise: {{ praise }}
  Trouble: {{ situation }}
  Remark:
picture: false
tuned: false
sampling: {max_tokens: 32, temperature: 0, stop: ["\n", ".", "!"]}
