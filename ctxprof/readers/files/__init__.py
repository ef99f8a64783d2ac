"""From bytes on disk to JSON records, whatever the format."""
