# Step 1. Asked for detail, a small model invents it; this question gets the subject and the place.
question: What is happening in this picture?
sampling: {max_tokens: 48, temperature: 0, stop: ["\n"]}
