# Step 3.
question: |-
  この画像についてのメモ:{{ description }}

  おかしな点:{{ incongruity }}

  このおかしな点に「それなら仕方ない」と思える裏事情を、{{ count }}通り考えてください。
  この画像の細部を使い、それぞれ短い一文にします。日本語の番号付きリストだけで答えてください。
sampling: {max_tokens: 2000}
