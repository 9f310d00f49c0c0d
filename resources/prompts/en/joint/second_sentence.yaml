question: |-
  {{ first_sentence }}

  Follow that with one short sarcastic sentence that uses each of these words once: {{ keywords | join(", ") }}.
  Reply with your sentence alone.
picture: false
sampling: {max_tokens: 100}
