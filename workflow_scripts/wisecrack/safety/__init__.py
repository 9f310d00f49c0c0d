"""How offensive a caption is, and the screen that holds such captions back."""
