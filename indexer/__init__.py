"""Getting threads in: GitHub sync, file import, finding the fix in a thread, bulk embedding."""
