# EGRM's sentimental caption. The reply is a plain one, whose article then gives way to the option that the
# model finds most fitting. Each option has a natural opposite, and none is about a person's looks.
question: Write a short caption for this picture.
opening: A
sampling: {max_tokens: 32, temperature: 0, stop: ["\n", "."]}
options:
  [A dirty, A messy, A boring, A dull, A gloomy, An awful, A terrible, An annoying, A dismal, A grim, A nasty]
