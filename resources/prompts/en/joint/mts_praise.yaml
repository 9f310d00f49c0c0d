# SC-MTS, stage 2.
question: |-
  Write one short, cheerful sentence from these keywords, and nothing else: {{ keywords | join(", ") }}.
picture: false
sampling: {max_tokens: 100}
