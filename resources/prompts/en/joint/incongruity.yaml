# Step 2.
question: |-
  Notes on this picture: {{ description }}

  Which one thing in it would make a viewer look twice? Reply with a single sentence.
sampling: {max_tokens: 100}
