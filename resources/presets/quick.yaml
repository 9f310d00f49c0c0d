# The smallest models, for a first look or a slow line. They show the methods, and are not funny.
teacher: smolvlm
captioner: ircot_lb
sarcasm: {consequence: smollm, writers: [smollm, bart_base], rewriter: smollm}
