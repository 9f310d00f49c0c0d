"""The wisecrack command."""
