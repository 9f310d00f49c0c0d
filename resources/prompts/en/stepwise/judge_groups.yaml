# Nothing is sampled: the options are scored as answers.
question: |-
  Which list has the funnier captions for this picture?
  List A:
  {{ captions[0] }}
  List B:
  {{ captions[1] }}
  Answer with the letter.
options: [A, B]
