"""`ctxprof ui`: serves the pages of `scan`, `report` and `diff` to the user's own browser, with their free text.

`server` decides who is answered, `site` what the answer is, and `library` which sessions there are.
"""
