# What the default captioner's writer is told of the picture.
question: |-
  Tell someone who cannot see this picture what is in it: the people, animals and things, where
  they are, what they are doing, and what their faces show. Keep the small details, and make
  nothing up. Write one paragraph and nothing else.
sampling: {max_tokens: 500}
