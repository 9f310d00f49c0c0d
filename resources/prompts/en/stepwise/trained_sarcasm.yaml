# What the sarcasm baseline is trained to answer with a sarcastic caption, and then asked.
question: Write a sarcastic caption for this picture.
sampling: {max_tokens: 32, temperature: 0.8, top_k: 40, stop: ["\n"]}
