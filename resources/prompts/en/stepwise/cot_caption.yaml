# The second half.
question: |-
  {{ reasoning }}
  Write a short joke that a character in this picture might say.
opening: '"'
sampling: {max_tokens: 28, temperature: 0.8, top_k: 40, stop: ["\n", '"', "”"]}
