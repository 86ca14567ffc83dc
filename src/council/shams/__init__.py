"""The referee's own controls: honest seats as its twins, and shams as its planted faults."""
