# Text for a language model to continue.
question: |-
  Each scene is followed by the minor mishap that it is likely to cause.

  Scene: A clumsy man is climbing a ladder with a paint pot.
  Mishap: sprained ankle

  Scene: A long line of cars on a wet road.
  Mishap: traffic jam

  Scene: A nasty cat is sitting on a shelf next to a vase.
  Mishap: broken vase

  Scene: A dull family is lying on towels in the sun.
  Mishap: sunburn

  Scene: A dismal plate of oysters and a glass of wine.
  Mishap: food poisoning

  Scene: A messy bedroom with a bed and an open window.
  Mishap: mosquito bite

  Scene: {{ sentiment }}
  Mishap:
picture: false
tuned: false
sampling: {max_tokens: 7, temperature: 0, stop: ["\n"]}
