"""Work on other cores: on many files, with the reason why one gave no result, or on a part of one profile."""
