question: |-
  Notes on this picture: {{ description }}

  Write {{ count }} sarcastic one-line captions for it. Each praises something dull, awkward or annoying that
  is really there, and plainly means the opposite. Open each in another way, and mock the situation, never
  anyone's looks. Reply with a numbered list and nothing else.
sampling: {max_tokens: 1000}
most_items: 8
