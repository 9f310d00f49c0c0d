"""What a word is made of, for patterns of the `regex` package.

The `\\w` of `re` leaves out combining marks, and so cuts Hindi, Thai or pointed Arabic at each vowel.
"""

# Joiners shape Persian and Indic words. A variation selector is a mark too, but belongs to an emoji.
MARK = r"(?:(?!\p{Variation_Selector})[\p{M}\u200c\u200d])"
WORD = rf"(?:[\p{{L}}\p{{N}}]++{MARK}*+)+"
LETTERS = rf"(?:\p{{L}}++{MARK}*+)+"
