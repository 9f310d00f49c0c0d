"""Pictures, tables and stored files."""
