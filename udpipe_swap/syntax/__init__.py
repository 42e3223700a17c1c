"""What is read off a tree: enhanced arcs, phrases, triples and search. It knows only sentences."""
