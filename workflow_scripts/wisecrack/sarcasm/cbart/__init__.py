"""CBART (He, 2021): BART that grows a sentence around keywords, by rounds of parallel edits."""
