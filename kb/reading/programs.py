"""How programs other than Python say that they failed: with no type, but in a fixed form."""

import re

_SIGNALS = r"Killed|Segmentation fault|Bus error|Aborted|Illegal instruction|Floating point exception"

# Each form follows the words without which it is not tried. The message is the pattern's group, or all of
# it; an empty one is on the next line.
_FORMS = (
    ("during processing", r"^\W{0,5}Exception during processing ?!!! *(.+)"),
    ("ssertion", r"Assertion (?:`|failed: |[^\n]{1,200}? failed).*"),
    ("failed assertion", r"failed assertion `.*"),
    ("GGML_ASSERT", r"GGML_ASSERT(?:: |\(.{1,300}\) failed).*"),
    ("what()", r"what\(\): +(.+)"),
    ("uncaught exception", r"uncaught exception of type [\w:]{1,100}: (.+)"),
    ("panicked at", r"thread '[^']{0,80}'(?: \(\d+\))? panicked at (?:'(.+)', \S+$|\S+:\d+:(.*))"),
    ("rror", r"\b(?:CUDA|HIP|cuDNN|NCCL|cuda runtime|Cuda|CUBLAS) [Ee]rror(?::| \(\d| (?:in|at):? \S+:\d).*"),
    ("Error #", r"\b(?:[A-Z]{1,3}: )?Error #\d+:.*"),
    ("Watchdog", r"Watchdog (?:caught collective|timeout \().*"),
    ("Received sigquit", r"Received sigquit from.*"),
    ("Caught signal", r"Caught signal \d+ \(.*"),
    ("Check failed", r"Check failed: .*"),
    ("Fatal", r"Fatal Python error: .*"),
    ("- ", r"^\s*+- ((?:Value not in list|Required input is missing): .+)"),
    # Compilers, linkers and package managers
    ("error: ", r"(?<![\w./:-])[\w./:-]{2,300}+(?<=:) (?:fatal )?error: .*"),
    ("rror", r"(?:\)|\.obj|\.lib|LINK) ?: (?:fatal )?[Ee]rror(?: [A-Z]{1,3}\d{4})? ?: (.+)"),
    ("nvcc fatal", r"nvcc fatal +: .+"),
    ("ld: ", r"^\s*+\S{0,200}\bld: (?:cannot|library|symbol).+"),
    ("undefined reference", r": (undefined reference to .+)"),
    ("CMake Error", r"^\W{0,3}CMake Error(?: (?:at|in) .{1,300}:$|: )(.*)"),
    ("ResolvePackageNotFound", r"^\W{0,3}(ResolvePackageNotFound:.*)"),
    ("× ", r"^\s*+× (No solution found.*)"),
    ("Error [", r"^Error \[[A-Z_]+\]: (.+)"),
    ("Error response", r"Error response from daemon: (.+)"),
    ("[E] ", r"\[TRT\] \[E\] (.+)"),
    ("[ONNXRuntimeError]", r"\[ONNXRuntimeError\] ?: \d.+"),
    # Shells
    (
        "command not found",
        r"^\W{0,3}\S{1,200}: (?:line \d+: |\d+: )?((?:\S+: )?command not found(?:: \S+)?)`*$",
    ),
    ("is not recognized as", r"'[^']{1,100}' is not recognized as (?:an internal|the name).*"),
    ("error while loading", r": (error while loading shared libraries: .+)"),
    ("not found (required", r"version [`']?\S{1,60} not found \(required.*"),
    ("Permission denied", r"^-?(?:ba|z)?sh: (?:line \d+: |\d+: )?\S{1,300}: Permission denied"),
    ("zsh: ", r"^zsh: (killed|segmentation fault|bus error|abort|illegal hardware instruction)\b"),
    ("terminated by signal", r"terminated by signal SIG[A-Z]+.*"),
    *(
        (
            signal,
            rf"^\W{{0,3}}(?:.{{0,80}}\d+ )?((?:{_SIGNALS})(?: \(core dumped\)|: \d+|(?=\W{{0,3}}$|  +\S)))",
        )
        for signal in _SIGNALS.split("|")
    ),
    ("dumped", r"Segmentation fault \(core dumped\)"),
    ("exit code", r"Process finished with exit code -?[1-9].*"),
    ("free", r"^(?:free\(\): |double free).*"),
)
# An application's own account of what stopped it, as against whatever else its log holds.
_VERDICT = r"^\W{0,6}(?:Exception Message\**:\**|Error occurred when executing [^:]{1,100}:)(.*)"


def stated_failure(text: str) -> tuple[int, str] | None:
    """Where on the line the statement starts, and its message."""
    for cue, pattern in _FORMS:
        if cue in text and (match := re.search(pattern, text, re.ASCII)):
            return match.start(), match[match.lastindex or 0]
    return None


def verdict(text: str) -> str | None:
    match = re.match(_VERDICT, text) if "Exception Message" in text or "when executing" in text else None
    return match[1] if match else None
