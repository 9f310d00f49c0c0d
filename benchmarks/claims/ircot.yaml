# The study behind the table of claims in docs/ircot.md, cut to what two CPU cores can do in two hours.
images: pictures
captions: captions.csv
human_captions: true
resolution_pictures: 48
methods:
  ircot: {candidates: 2}
  ircot_lb: {candidates: 2}
  ircot_res: {candidates: 2}
  ircot_ns: {candidates: 2}
  ircot_ns_lb: {candidates: 2}
  # `simple` is written by the eye. This is a plain prompt for the writer of `ircot`.
  plain:
    kind: chain
    steps:
      - {name: description, model: eye, prompt: description}
      - {name: caption, model: writer, prompt: joke, count: 2}
  # The searches take one candidate, so that the choice among them cannot hide an effect.
  one_lb: {kind: ircot, model: resolver, candidates: 1, optional: true}
  one_ns: {kind: ircot, adapter: resolutions_ns5, candidates: 1, optional: true}
# The photos have no funny reference caption, so that row is scored apart.
table2: [trained_ce, trained_pl, simple, plain, ircot, ircot_lb, ircot_res, ircot_ns, ircot_ns_lb]
sweeps:
  run: [beta, alpha]
  searches:
    beta: {method: one_lb}
    alpha: {method: one_ns}
