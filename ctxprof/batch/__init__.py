"""What `check`, `scan` and `diff` share: running on many files, and saying why one gave no result."""
