# More candidates for a pool.
question: This is a cartoon. What is the deadpan remark that one of them makes to the other?
opening: '"'
sampling: {max_tokens: 28, temperature: 0.9, top_k: 40, stop: ["\n", '"', "”"]}
