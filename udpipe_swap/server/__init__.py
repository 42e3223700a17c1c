"""UDPipe's REST API, and a page that shows trees."""
