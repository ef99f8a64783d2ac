"""Work on other cores, be it many files or a part of one profile; why a file gave no result; statistics of runs."""
