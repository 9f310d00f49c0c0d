# The rows that need no bias or training, for a large model that answers request files. Set its name.
images: pictures
captions: captions.csv
models:
  large: {source: Claude, server: {kind: files, folder: trips}}
teacher: large
candidates: 20
table2: [simple, ircot]
