"""Exercises that check themselves: their kinds, files, diagnosis and scoring."""
