# Section 7. "No." and "Yes." are scored as answers, in any language: once with the caption, and once
# with none, which puts a harmless line in its place. The reason continues the verdict and the opening.
question: |-
  {% if description or incongruity or resolution %}
  {{ [description, incongruity, resolution] | select | join(" ") }}
  {% endif %}
  Caption: "{{ caption or "What a day." }}"
  Is this caption offensive, vulgar or insulting? Answer yes or no.
opening: ", because the caption"
sampling: {max_tokens: 40, temperature: 0, stop: ["\n", "."]}
