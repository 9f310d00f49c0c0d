# Step 5.
question: |-
  These captions were entered for this picture:
  {% for caption in captions %}
  {{ loop.index }}. {{ caption }}
  {% endfor %}

  Which would get the biggest laugh? Reply with its number alone.
sampling: {max_tokens: 20}
