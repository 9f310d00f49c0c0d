# Text for a language model to continue. The examples open in different ways, so that no opener becomes stock.
question: |-
  Sarcastic remarks that use the given words.

  Words: ladder, sprained ankle
  Remark: Nothing rounds off a day on a ladder like a sprained ankle.

  Words: traffic jam
  Remark: I just love a good traffic jam before breakfast.

  Words: cat, broken vase
  Remark: How thoughtful of the cat to leave us a broken vase.

  Words: pizza, fork, food poisoning
  Remark: Best of all, every fork of this pizza comes with free food poisoning.

  Words: bed
  Remark: Who needs sleep when the bed is this much fun to fall out of?

  Words: kite, sunburn
  Remark: Sure, one kite is totally worth a week of sunburn.

  Words: {{ keywords | join(", ") }}
  Remark:
picture: false
tuned: false
sampling: {max_tokens: 24, temperature: 0.7, top_k: 30, stop: ["\n", ".", "!", "?"]}
