question: |-
  この画像に付ける一言として、全体に面白いのはどちらの組ですか。
  A:
  {{ captions[0] }}
  B:
  {{ captions[1] }}
  記号で答えてください。
options: [A, B]
