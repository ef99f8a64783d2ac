"""Turns the analyses' results into sums and samples: by turn (`turns`), by block (`table`) and by prompt (`prompts`).

`stacks` gives a sample its path in a flamegraph.
"""
