"""`ctxprof startup`: runs an agent against a stub, and itemises the first request that it makes.

`probe` gets the request, with `stub` and `processes`. `itemise` sizes its parts, and `limits` judges them.
"""
