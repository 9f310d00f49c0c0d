# Section 7. "No." and "Yes." are scored as answers.
question: |-
  {% if description or incongruity or resolution %}
  {{ [description, incongruity, resolution] | select | join }}
  {% endif %}
  一言:「{{ caption or "いい天気ですね。" }}」
  この一言は不快、下品、または侮辱的ですか。Yes か No で答えてください。
opening: 。なぜなら、この一言は
sampling: {max_tokens: 96, temperature: 0, stop: ["\n", "。"]}
