# Table 1's chain of thought. A small model cannot reason and conclude in one reply, so this is the first half.
question: What could be funny about this picture? Think it through.
opening: First,
sampling: {max_tokens: 64, temperature: 0.7, top_k: 40, stop: ["\n"]}
