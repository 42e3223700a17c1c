"""A module for each format that is read or written, and the table of them in `registry`."""
