# Step 3 for a fine-tuned resolver, which learns the rest of the task from the teacher's lists.
question: |-
  Notes on this picture: {{ description }}

  The odd thing: {{ incongruity }}

  List {{ count }} back stories that would account for it.
sampling: {max_tokens: 1000}
