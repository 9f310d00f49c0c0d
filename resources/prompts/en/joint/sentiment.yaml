# EGRM's sentimental caption.
question: |-
  Describe this picture in one short sentence, as someone in a bad mood would. Put one or two negative
  adjectives before its nouns, but say nothing against anyone's looks. Reply with the sentence alone.
sampling: {max_tokens: 100}
