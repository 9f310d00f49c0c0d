# The default captioner's candidates. It assumes no oddity, which most photos lack.
question: |-
  Notes on this picture: {{ description }}

  Write {{ count }} funny one-line captions for it, each with another idea: what someone in it says or
  thinks, or a dry remark. Build on what is really there, do not describe it, and be kind to the people
  in it. Reply with a numbered list and nothing else.
sampling: {max_tokens: 1000}
most_items: 8
