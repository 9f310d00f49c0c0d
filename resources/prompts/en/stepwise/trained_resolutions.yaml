# Step 3 for a fine-tuned resolver. It is not told what kind of reason to give, and must learn that
# from the teacher's. Asked as the teacher is, a student of the same model has nothing to learn.
question: |-
  {{ description }} {{ incongruity }}
  Explain.
opening: This happened because
sampling: {max_tokens: 28, temperature: 0.9, top_k: 40, stop: ["\n", ".", "!"]}
