# `wisecrack run` lays this file over the defaults. As it stands, it runs the built-in demo.

# images: photos                # a folder of your pictures
# captions: captions.csv        # columns image and caption; optionally score and split
# human_captions: true          # people wrote those captions
# corrections: corrections.csv  # columns image, description and incongruity

seed: 0
candidates: 8  # for each picture; the paper uses 20
beta: 50       # how hard the logit bias pushes generic words away

# Fewer rows, and no training:
# table2: [simple, ircot, ircot_lb]
