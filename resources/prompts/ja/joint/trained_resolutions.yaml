# Step 3 for a fine-tuned resolver.
question: |-
  この画像についてのメモ:{{ description }}

  おかしな点:{{ incongruity }}

  その説明になる裏事情を{{ count }}通り挙げてください。
sampling: {max_tokens: 2000}
