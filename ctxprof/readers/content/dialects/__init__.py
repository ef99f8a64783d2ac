"""Translates other APIs and frameworks into the forms of Anthropic and OpenAI, which the decoders beside it read.

bodies.py has requests and responses, frameworks.py messages, and parts.py the parts of a message. Each level is told by
its own shape, because dialects mix: a LangChain message may hold Bedrock's parts.
"""
