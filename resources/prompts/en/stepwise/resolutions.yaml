# Step 3, sampled once for each resolution.
question: |-
  {{ description }} {{ incongruity }}
  Why did this happen? Make up a short, surprising reason.
opening: Because
sampling: {max_tokens: 28, temperature: 0.9, top_k: 40, stop: ["\n", ".", "!"]}
