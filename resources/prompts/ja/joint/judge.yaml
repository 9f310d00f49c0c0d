question: |-
  この画像のお題に、二つの回答が寄せられました。
  1. {{ captions[0] }}
  2. {{ captions[1] }}

  読者の投票で勝つのはどちらですか。番号だけで答えてください。
sampling: {max_tokens: 20}
