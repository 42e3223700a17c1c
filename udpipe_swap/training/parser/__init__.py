"""What the parser's stage is made of: its trees, its network, its epochs and its checks."""
