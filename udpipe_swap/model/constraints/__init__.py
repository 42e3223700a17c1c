"""What Universal Dependencies allows, and the cheapest way to make an analysis obey it."""
