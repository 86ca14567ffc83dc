"""What a result depends on: code, data files and environment variables."""
