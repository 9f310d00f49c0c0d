"""The back end for models behind an OpenAI-compatible server, and the money that they cost."""
