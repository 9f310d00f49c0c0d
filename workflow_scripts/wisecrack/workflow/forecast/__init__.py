"""What a run would do, and what that would take: `wisecrack plan`."""
