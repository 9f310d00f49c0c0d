# SC-MTS, stage 2. Text for a language model to continue.
question: |-
  Cheerful sentences made from keywords.

  Keywords: train, station, waiting
  Sentence: I love waiting for my train at this lovely station.

  Keywords: cat, sleeping, sofa
  Sentence: It is wonderful to have a cat sleeping on the sofa.

  Keywords: {{ keywords | join(", ") }}
  Sentence:
picture: false
tuned: false
sampling: {max_tokens: 28, temperature: 0, stop: ["\n", ".", "!"]}
