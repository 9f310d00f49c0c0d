"""Models behind one interface. Needs only torch, transformers, peft, numpy and pillow."""

import os

# torch reads this at its first tensor. With large pages, Linux loads a model in half the time.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
