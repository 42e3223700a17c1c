"""What is predicted from the vectors of a batch."""
