# What the default captioner's writer is told of the picture. Without the opening, a third of the replies are
# bare lists ("In this image we can see a pole, a tree"). Asked for more detail, a small model invents it.
question: What is happening in this picture?
opening: A
sampling: {max_tokens: 48, temperature: 0, stop: ["\n"]}
