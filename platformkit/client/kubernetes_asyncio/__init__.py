"""kubernetes-asyncio's logins, models and generated APIs, on our transport.

Importing that package takes half a second, so these modules load only when a program uses one of those.
"""
