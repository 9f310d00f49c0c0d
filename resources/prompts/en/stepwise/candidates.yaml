# Step 4, asked once for each resolution. The quotation mark gets a spoken line in place of a
# description, and forces no word on it.
question: |-
  {{ incongruity }} {{ resolution }}
  Write a witty one-line joke in which a character in the picture casually mentions that reason.
opening: '"'
sampling: {max_tokens: 28, temperature: 0.8, top_k: 40, stop: ["\n", '"', "”"]}
