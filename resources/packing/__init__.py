"""Building the released packs, from the table resources/languages.tsv."""
