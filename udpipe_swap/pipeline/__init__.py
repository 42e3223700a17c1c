"""Text in, annotated sentences out."""
