# What any language but English changes in the defaults. The user's own config lies over it.
models:
  siglip: {source: google/siglip-base-patch16-256-multilingual}
metrics: {tokenizer: icu}
# The shipped writer, the screen's classifier, the crowd ranker and the built-in penalty know only English.
screen: {by: teacher}
writer: null
captioner: ircot
