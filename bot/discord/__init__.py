"""The Discord bot: whether to speak (`deciding`), what to say (`saying`), and the `connection`.

Only `connection` imports discord.py.
"""
