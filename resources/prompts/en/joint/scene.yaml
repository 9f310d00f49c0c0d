# What the default captioner's writer is told of the picture.
question: |-
  Tell a comedy writer who cannot see this picture what is in it: whether it is a photo or a drawing,
  the setting, who is doing what, and what their faces show. Say who seems to be speaking, if anyone,
  and what is out of place, if anything. Keep the small details, and make nothing up. Write one
  paragraph and nothing else.
sampling: {max_tokens: 500}
