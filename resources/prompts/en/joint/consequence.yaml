question: |-
  A scene: {{ sentiment }}

  What minor mishap is it likely to cause? Reply with a noun phrase of three words at most.
picture: false
sampling: {max_tokens: 20}
