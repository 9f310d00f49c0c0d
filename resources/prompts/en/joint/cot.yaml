# Table 1's chain of thought.
question: |-
  Work out a funny caption for this picture. Write down your thinking first, a step at a time. Then
  give the caption on a last line that starts with "Caption:".
sampling: {max_tokens: 600}
