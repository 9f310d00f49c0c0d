# The baseline without a chain of thought.
question: Write one funny caption for this picture. Reply with the caption alone.
sampling: {max_tokens: 100}
