"""Fine-tuning and its losses. Needs only torch, transformers, peft, accelerate, numpy and pillow."""
