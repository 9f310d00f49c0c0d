question: |-
  Two captions were entered in a contest for this picture:
  1. {{ captions[0] }}
  2. {{ captions[1] }}

  Which would readers vote the funnier? Reply with its number alone.
sampling: {max_tokens: 20}
