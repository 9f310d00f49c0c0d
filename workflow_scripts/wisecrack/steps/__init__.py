"""One module per rule: read Parquet, call a plain function, write Parquet."""
