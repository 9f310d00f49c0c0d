# Step 4.
question: |-
  Notes on this picture: {{ description }}

  The odd thing: {{ incongruity }}

  Back stories that would account for it:
  {% for resolution in resolutions %}
  {{ loop.index }}. {{ resolution }}
  {% endfor %}

  Turn each back story into a funny one-line caption that lets the reader work it out, and that
  would fit no other picture. Reply with a numbered list of {{ count }} captions, in the same
  order, and nothing else.
sampling: {max_tokens: 1000}
