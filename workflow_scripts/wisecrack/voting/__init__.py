"""Blind votes and ratings by people, and the tables made from them."""
