# More candidates for a pool.
question: |-
  Someone in this picture makes a deadpan remark, as if the oddest thing in it were an everyday
  nuisance. Reply with that remark alone, in a dozen words or fewer.
sampling: {max_tokens: 100}
