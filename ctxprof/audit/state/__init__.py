"""The state that the work ended in, from the calls alone.

A `step` is a call and what it came to. `checks` says how the tests, the build and the linters stand, `loose_ends` what
went wrong and was never made good, and `unread` what the model saw only in part or no longer had.
"""
