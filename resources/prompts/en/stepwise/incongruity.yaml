# Step 2.
question: |-
  {{ description }}
  What is the strangest thing in this picture? Answer in one sentence.
opening: It is strange to see
sampling: {max_tokens: 32, temperature: 0, stop: ["\n", "."]}
