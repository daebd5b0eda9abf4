"""One small module a file format, reader beside writer."""
