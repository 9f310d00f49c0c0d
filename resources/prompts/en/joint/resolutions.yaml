# Step 3.
question: |-
  Notes on this picture: {{ description }}

  The odd thing: {{ incongruity }}

  Think of {{ count }} different back stories, each of which would make the odd thing perfectly
  reasonable. Build them from details of this picture, one short sentence each. Reply with a
  numbered list and nothing else.
sampling: {max_tokens: 1000}
