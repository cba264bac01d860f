"""Errors to ask about, and a failure of a project's own."""

from tests.thread_samples import traceback

FAILURE = "zero-dim-index"
KNOWN = traceback("IndexError: invalid index of a 0-dim tensor.", code="total += loss.data[0]")
UNKNOWN = traceback("LookupError: the shard manifest names a glacier tier that was retired")
SECRET = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0xLrU"
PROJECT_FAILURE = """\
---
title: The glacier tier is gone
messages:
  - "the shard manifest names a glacier tier that was retired"
symptoms:
  - shards cannot be found in the glacier tier
causes:
  old-manifest:
    not_run: it needs the storage cluster
---

The manifest points at storage that was shut down.

## old-manifest: The manifest is old

Write it again with `make manifest`.
"""
