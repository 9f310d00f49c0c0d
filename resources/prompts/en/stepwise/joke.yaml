# The shipped adapter was trained on these very words, so change them only with it.
question: |-
  {{ description }}
  Write a funny caption.
sampling: {max_tokens: 26, temperature: 0.7, top_k: 50, top_p: 0.92, stop: ["\n"]}
least_items: 12
