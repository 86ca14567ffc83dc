"""What one workflow rule does, with the config, the keys and the store."""
