# Nothing is sampled: the options are scored as answers.
question: |-
  Which caption is funnier for this picture?
  A. {{ captions[0] }}
  B. {{ captions[1] }}
  Answer with the letter.
options: [A, B]
