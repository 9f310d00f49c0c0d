# What the summary says of each score. Those with a question lead it, in this order, and decide its headline.
scores:
  grounding:
    question: "Fit: do the captions suit their pictures?"
    quality: fit
    meaning: >-
      How often a model finds a caption closer to its own picture than to another one. 0.5 is chance and 1 is always.
      A plain description scores well.
  self_cider:
    question: "Variety: do the captions differ from each other?"
    quality: variety
    meaning: >-
      How many different things a method's captions say. 0 is one caption for every picture, and 1 is nothing in
      common. Nonsense scores well too.
  mbleu:
    meaning: How much of a caption's phrasing the same method also used for another picture. 0 is none.
  div1:
    meaning: The share of a method's words that are different words. Short captions raise it.
  mean_words:
    meaning: The mean length of a caption. Neither more nor less is better.

# Each is explained if a method's title has it.
methods:
  Reference: The caption that came with the picture.
  Simple prompt: A model is asked for a funny caption in one step.
  Chain of thought: A model is asked to reason first, and then to give a caption.
  Spoken line: A model is asked, in one step, what someone in the picture might say.
  Joke: A chain of steps. A model describes the picture, a writer makes many jokes from that, and one is picked.
  Fine-tuned: A model was trained on example captions, and writes in one step.
  Position loss: In that training, a word's weight depends on its place in the caption.
  IRCoT: >-
    A chain of steps. A model describes the picture, says what is odd in it (the incongruity), thinks of stories that
    would explain that (resolutions), writes a caption for each, and picks one.
  Bias: Penalty words, which turn up whatever the picture, are made less likely while the model writes.
  Tuned resolver: The model that writes the resolutions was trained on examples of them.
  Negative sampling: The model was trained to avoid the penalty words.
  Pooled: The pick of several methods' captions.
  EGRM: >-
    A negative description is turned into praise, and followed by a remark on the things in the picture (tags) and what
    they may lead to (the consequence).
  SC-R3: A description is turned into praise, and followed by a sentence that is looked up.
  SC-MTS: Praise is made of a description, and joined to a negative sentence that is looked up.
  Sarcasticness: How strongly a caption's second sentence contradicts its first.
