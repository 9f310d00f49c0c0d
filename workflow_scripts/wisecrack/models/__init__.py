"""Models behind one interface. Needs only torch, transformers, peft, numpy and pillow."""
