# More candidates for a pool. A complaint is more often about the picture than a joke is.
question: One of them complains about the odd thing in this picture, naming it. What do they say?
opening: '"'
sampling: {max_tokens: 26, temperature: 0.9, top_k: 40, stop: ["\n", '"', "”"]}
