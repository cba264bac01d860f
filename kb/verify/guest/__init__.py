"""The part of verifying that runs inside the environment under test.

That Python may be as old as 3.7, so these modules use its standard library and nothing of kb.
"""
