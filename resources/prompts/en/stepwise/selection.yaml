# Step 5. Nothing is sampled: each candidate is scored as an answer to this question.
question: Write a funny caption for this picture.
