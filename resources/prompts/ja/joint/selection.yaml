# Step 5.
question: |-
  この画像に、次の一言が寄せられました。
  {% for caption in captions %}
  {{ loop.index }}. {{ caption }}
  {% endfor %}

  いちばん笑いを取れるのはどれですか。番号だけで答えてください。
sampling: {max_tokens: 20}
