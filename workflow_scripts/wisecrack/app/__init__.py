"""The local page for captioning."""
