# `wisecrack run` lays this file over the defaults. As it stands, it runs the built-in demo.

# images: photos                # a folder of your pictures
# captions: captions.csv        # columns image and caption; optionally score and split
# human_captions: true          # people wrote those captions
# corrections: corrections.csv  # columns image, description and incongruity

# model: ollama:qwen3.5:9b           # or a hub id, a folder, or anthropic:NAME and its like
# preset: gpu                        # larger models: gpu, openai or paper
# table2: [simple, ircot, ircot_lb]  # fewer rows, and no training
# candidates: 20                     # for each picture
# beta: 25                           # how hard the logit bias pushes generic words away
# language: ja                       # needs a model that speaks it, and coco_captions
seed: 0
