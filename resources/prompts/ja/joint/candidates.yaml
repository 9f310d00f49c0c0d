# Step 4.
question: |-
  この画像についてのメモ:{{ description }}

  おかしな点:{{ incongruity }}

  考えられる裏事情:
  {% for resolution in resolutions %}
  {{ loop.index }}. {{ resolution }}
  {% endfor %}

  それぞれの裏事情から、読んだ人が事情を察して笑える「写真で一言」を作ってください。ほかの画像には使えない一言にします。
  同じ順番で{{ count }}通り、日本語の番号付きリストだけで答えてください。
sampling: {max_tokens: 2000}
