# What the baselines are trained to answer with a reference caption, and then asked.
question: Write a funny caption for this picture.
sampling: {max_tokens: 100}
