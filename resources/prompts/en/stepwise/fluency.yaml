# Nothing is sampled: each of a pool's candidates is scored as the continuation of this text.
question: |-
  Winning captions of a cartoon contest.

  Caption: We were hoping for someone with fewer legs.
  Caption: You knew I was a morning person when you married me.
  Caption: It gets better mileage than the last one.
  Caption:
picture: false
