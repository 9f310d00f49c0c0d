"""Captioning pictures outside a study: what the command, the app and the Python call share."""
