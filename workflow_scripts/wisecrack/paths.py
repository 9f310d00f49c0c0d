"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a checkout has it two folders up.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
RESOURCES = WORKFLOW / "resources"
