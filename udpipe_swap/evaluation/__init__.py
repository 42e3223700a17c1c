"""Scores by the official CoNLL 2017 and 2018 scorer."""
