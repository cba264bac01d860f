"""How programs word their complaints, as against people. Everything is in lower case."""

import re

from kb.report_reader import style

# Turns of phrase that programs use and people seldom do.
_MACHINE = """
has no attribute|no module named|cannot import name|unexpected keyword|required positional
required keyword|object is not|object has no|object of type|object cannot|object does not|is not defined
is not iterable|is not callable|is not subscriptable|is not a valid|not implemented for|, but got
; but got| but got |but found|but received|but expected|must match|must have the same|must have same
should be the same|index out of range|is out of bounds|out of range (|cuda out of memory
out of memory. tried|no such file or|undefined symbol|invalid literal|invalid argument|invalid index
invalid load key|invalid device|is invalid for|invalid syntax|unexpected key|missing key(s)
unrecognized arguments|unrecognized configuration|unrecognized model|size mismatch|values to unpack
cannot be multiplied|cannot be converted|cannot be safely|cannot be interpreted|did not match
not be broadcast|does not require grad|does not appear to have|could not infer|could not convert
could not broadcast|could not find a version|could not load library|can't pickle|cannot pickle
can't convert|can't call numpy|can't load tokenizer|by an inplace operation|not compiled with
device-side assert|illegal memory access|no kernel image|dll load failed|indices must be
can only be called|created only for|can be converted to|at non-singleton|referenced before assign
positional argument|[errno |[winerror |address already in use|multiple values for|unsupported operand
unhashable type|not json serializable|cannot open shared object|trying to backward|trying to resize
trying to create tensor|trying to set a tensor|attempting to unscale|attempting to deserialize
you are trying to|asking to pad|found dtype|too many indices|too many dimensions|too many open files
inconsistent tensor|to match target|to be on the same device|exited unexpectedly|is killed by signal
failed to import |was not found in your|no space left on|division by zero|can only concatenate
codec can't|maximum recursion depth|weights only load failed|expects each tensor|is not a local folder
does not have a padding|only supported for|doesn't match the|does not match the|cublas_status_
cudnn_status_|no cuda gpus|no nvidia driver|no executable batch|in-place operation.|should be a positive
expected a non-empty|out of meta tensor|re-initialize cuda|start a new process|finished reduction
client error|is ambiguous|setting an array element|did not return a loss|you have to specify
you are attempting|must be the same as|unsupported scalartype|is missing the required
not compatible with input|internal assert|no file named|unable to create tensor
could not find the monitored|gated repo for|couldn't connect to '|expecting value:|can't handle a mix
does not match format|exceeds dimension|is not currently imported|must be of type|error(s) in loading
failed finding central|ran out of input|expected sequence of|got an unexpected
expected input[|expected scalar type|expected more than|expected object of|expected tensor|expected a '
but the given|got an empty|has not been initialized|has not been allocated|were recorded for|contains either
not enough memory|tried to allocate|unable to allocate|cannot allocate memory|allocation on device
failed locating|while deserializing|failed to initialize nvml|unable to find an engine|unable to find a valid
is not on the expected|can require gradients|appears to have died|kernel crashed while|session crashed after
value not in list|is not in list|not found in the base model|is not a directory|permission denied:
cannot be cast|can't be cast|cannot reshape|cannot unpack|cannot assign '|cannot access local|cannot index
takes no arguments|argument must be|must be a dictionary|must be divisible|must be non-negative|must be one of
only integer|unresolved external|undeclared identifier|was not declared in|has no member named
no matching distribution|error when checking|is incompatible with layer|is incompatible with the layer
incompatible shapes|is not an element of|no gradients provided|must feed a value|connection reset by peer
max retries exceeded|certificate verify failed|broken pipe|does not recognize this arch|should have a `
you should supply|you need to specify|you can't train|you can't move|you cannot perform
please make sure to|`pip install -u|non-leaf|leaf variable|zero-size array|0-dim tensor|0-d tensor
could not override '|is not in struct|header too |appropriate backend|no available memory for
"""
MACHINE_PHRASES = tuple(_MACHINE.strip("\n").replace("\n", "|").split("|"))

# These say that something failed, but people write them too.
FAILING_PHRASES = (
    *("cannot ", "can't ", "could not ", "couldn't ", "unable to ", "failed", "not found", "not supported"),
    *("not available", "not set", "not allowed", "not implemented", "not enabled", "unknown ", "invalid "),
    *("must ", "no such ", "missing ", "does not ", "doesn't ", "did not ", "requires ", "mismatch"),
    *("unsupported", "expected ", "expects ", "exceeds ", "timed out", "out of ", "should be "),
    *("is required", "have to ", "only ", "there is no ", "need to ", "needs to ", "overflow", "too large"),
    *("is empty", "denied", "has not been", "is not a", "too small", "not enough", "not compatible"),
    *("incompatible", "not exist", " not in the ", "no longer supported", "n't have "),
)
_CONTRAST = (
    r"\b(?:expect|must|should)\w* .{1,150}(?:\bgot\b|\bfound\b|, not \w+\W*$|\binstead\b)"
    r"|\bis not compatible with the current|\w::\w+ does not exist|\w, got [^ ]*[\d'<\[(]"
)

INTRODUCTION = (
    r"(?:\b(?:errors?|exception|warning|message|gets?|got|getting|gives?|see|says|shows|prints"
    r"|raises?|throws?"
    r"|reports?|this|following|fails with|logs|please|saw)\b|报错|错误|提示|出现)"
)

_RAISES = r"raises|throws|(?:fail|crashe|die|stop|exit|abort)s with"
_VERBS = rf"says|saying|gives|shows|prints|reports|complains(?: that)?|{_RAISES}"
SAYS = rf"\b(?:{_VERBS}|[Ii] get|[Ii] got|[Gg]etting|(?i:how (?:to|do i|can i) (?:fix|solve|resolve))) "
LEAD_IN = rf"(?:{INTRODUCTION}|\b(?:{_VERBS}|fix|solve|resolve))"
_THE_ERROR = (
    r"\b(?:error|exception)(?: message| msg| log| info)?(?: i (?:get|got|see|am getting))?"
    r"(?: is| was| below| like this| occurs| occurred| appears| happens| as follows| is as follows"
    r"| (?:when|while|after|during) [^:.]{1,80}(?=:))?"
)
ANNOUNCEMENT = rf"(?:{_THE_ERROR}|报错|错误)(?:信息)?(?:如下)?[* ]*:? *"
# The place where the quoted words begin: `the error "...`, or English after the word for "error".
QUOTATION = (
    rf"""(?:(?:{_THE_ERROR}|\b(?:the message|{_RAISES}))(?:: | )[`"']"""
    rf"""|\b(?:the|this|an|following) {_THE_ERROR} ?[:-] (?=[a-z'"`\[])|"error": ?"(?=\w+ \w)"""
    r"""|(?<!\S)"(?=[^"]{16,300}" (?:error|exception)\b)|[a-z]errors? \(['"]|\berror from [\w .-]{1,30}: """
    r"|\b(?:raise[sd]?|throws?) (?:an |the )?error {2,}"
    r"""|(?:报错|错误|提示|显示|エラー|에러|오류|ошибк[ау])(?:信息)?(?:如下|是|为)?[:,， `"']*)"""
    r"(?=[ -~]{16})"
)
POINTERS_TO_TITLE = (
    *("this error", "the error", "an error", "following error", "same error", "this mean"),
    *("the title", "see title", "as title", "in title", "<img", "!["),
    *("这个错", "报错", "如题", "错误", "エラー", "에러", "오류"),
)
LIKELY, UNMISTAKABLE = 0.5, 1.5  # on the scale of `machine_likeness`
_SURE_STYLE = 3.0  # log odds

# The libraries print these warnings with no prefix at all.
BARE_WARNINGS = (
    *("some weights of", "token indices sequence", "the attention mask and", "the attention mask is"),
    *("setting `pad_token_id", "setting pad_token_id", "a decoder-only arch", "input length of"),
    *("asking to truncate", "truncation was not", "huggingface/tokenizers:", "none of pytorch"),
    *("you are using a model of type", "you are using the default legacy", "special tokens have been"),
    *("`use_cache=true` is", "both `max_new", "the following generation flags"),
    *("some parameters are on the meta", "the tokenizer class you load", "we detected that you"),
    *("using pad_token, but", "the current process just got forked", "none of the inputs have"),
    *("the installed version of bitsandbytes", "a module that was compiled using"),
)


# TensorFlow, Triton, xFormers and pip print these as errors, and carry on.
HARMLESS = (
    *("Unable to register cu", "Could not find TensorRT", "computation placer already registered"),
    *("call to cuInit", "operation scheduled before its operands", "Error caught was: No module named"),
    *("dependency resolver does not currently", "Ignored the following"),
)


def complains(message: str) -> bool:
    """False for a logger's remark on its settings or its progress."""
    if any(each in message for each in HARMLESS):
        return False
    message = message.lower()
    return message.startswith(BARE_WARNINGS) or any(
        p in message for p in (*FAILING_PHRASES, "not ", "deprecat")
    )


def machine_likeness(message: str) -> float:
    """From below 0, for what only a person would say, to `UNMISTAKABLE`."""
    odds = style.log_odds(message)
    if has_stock_phrase(message):
        return UNMISTAKABLE if odds > -_SURE_STYLE else 0.5
    return max(-0.5, min(0.5 + odds / _SURE_STYLE, UNMISTAKABLE))


def has_stock_phrase(message: str) -> bool:
    message = message.lower()
    return any(phrase in message for phrase in MACHINE_PHRASES) or re.search(_CONTRAST, message) is not None


def is_a_programs(message: str) -> bool:
    return machine_likeness(message) == UNMISTAKABLE
