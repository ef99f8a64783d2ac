"""Many sessions at once. Each is boiled down to a summary, which is cached; a scan only adds up summaries.

Only `summarise` touches a profile, so a scan that finds everything in its cache never loads the pipeline.
"""
