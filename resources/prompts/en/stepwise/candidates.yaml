# Step 4, asked once for each resolution. The quotation mark gets a spoken line in place of a
# description, and forces no word on it.
question: |-
  {{ incongruity }} Why? {{ resolution }}
  Write a short joke about this that a character in the picture might say.
opening: '"'
sampling: {max_tokens: 28, temperature: 0.8, top_k: 40, stop: ["\n", '"', "”"]}
