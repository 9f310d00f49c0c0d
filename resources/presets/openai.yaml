# The best captions without a GPU. Pictures go to OpenAI, which needs OPENAI_API_KEY and costs money.
models:
  gpt:
    source: gpt-6-luna
    server:
      kind: openai
      price: {input: 0.10, output: 0.50}  # the list price in October 2026
      reasoning_effort: none
teacher: gpt
# OpenAI's current models refuse a logit bias, so the resolver stays the local model.
candidates: 20
training: {answers_per_example: 20}
pooled: {samples: 8}
sarcasm: {consequence: teacher, writers: [teacher], rewriter: teacher}

methods:
  # ircot_lb differs from ircot in its model as well as its bias. This row differs in the bias alone.
  ircot_lb_control: {kind: ircot, model: resolver, beta: 0, title: "IRCoT, resolver without bias"}
