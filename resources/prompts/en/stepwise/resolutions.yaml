# Step 3, sampled once for each resolution. A bare "Because" gets "Because it is a crab".
question: |-
  {{ description }} {{ incongruity }}
  Make up a short, surprising reason why this happened.
opening: This happened because
sampling: {max_tokens: 28, temperature: 0.9, top_k: 40, stop: ["\n", ".", "!"]}
