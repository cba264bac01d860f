"""Turning whatever was pasted into a `Report`."""

import re

from kb.report import Error, Report

READER_VERSION = 1

_ERROR = re.compile(r"\b(\w{1,60}(?:Error|Exception)): *(.*)")


def read_report(text: str, title: str = "") -> Report:
    whole = f"{title}\n{text}".strip()
    errors = [Error(match[1], match[2].strip()[:3000]) for match in _ERROR.finditer(whole)]
    return Report(title, whole, whole[:1000], errors[-1] if errors else None, tuple(errors[-1:]))
