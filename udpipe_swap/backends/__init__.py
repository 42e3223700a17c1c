"""What needs torch to parse. Each is imported only when it is asked for."""
