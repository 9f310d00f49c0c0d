question: |-
  Two teams entered captions in a contest for this picture.

  Team 1:
  {{ captions[0] }}

  Team 2:
  {{ captions[1] }}

  Whose entries would readers vote the funnier, taken as a whole? Reply with the team's number alone.
sampling: {max_tokens: 20}
