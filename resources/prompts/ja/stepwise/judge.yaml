question: |-
  この画像に付ける一言として面白いのはどちらですか。
  A. {{ captions[0] }}
  B. {{ captions[1] }}
  記号で答えてください。
options: [A, B]
