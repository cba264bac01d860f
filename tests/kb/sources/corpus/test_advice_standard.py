"""The advice of every shipped cause keeps to the standard in docs/writing-a-failure.md."""

import re
from pathlib import Path

import pytest

from kb.advice.writing import LONGEST_ACTION, commands_in
from kb.failure_loader.load import BUILT_IN, load_corpus
from kb.failure_loader.prose import PLACEHOLDER
from kb.failure_loader.templates import compile_template

LONGEST_IN_ALL = 640
NOT_A_VERB = re.compile(r"(?:The|A|An|If|It|This|That|These|When|Some|Each|Every|You|Your|There|Either)\b|`")


def faults_of(text, check, names):
    action = text.split("\n\n")[0]
    values = [found for found in PLACEHOLDER.finditer(action) if found["sum"] or found["name"] in names]
    if len(action) > LONGEST_ACTION:
        yield "the action is too long"
    if NOT_A_VERB.match(action):
        yield "the action does not start with what to do"
    if len(text) + len(check or "") > LONGEST_IN_ALL:
        yield "the advice and its check are too long"
    if any(found["otherwise"] is None for found in values):
        yield "a value in the action has no fallback"
    if any(found[0] in command for found in values for command in commands_in(action)):
        yield "a shell command holds a pasted value"
    if "{{" in text and "}}" not in text:
        yield "it doubles a brace, as only a message may"
    for command in commands_in(action):
        if command.startswith("pip") or re.search(r"pip install.* [\w.-]+(?:\[\w+\])?[<>]", command):
            yield f"`{command}` needs `python -m`, or quotes round its range"


@pytest.mark.parametrize("area", sorted(path.name for path in BUILT_IN.iterdir()))
def test_every_cause_opens_with_one_action(area):
    faults = []
    for failure in (one for one in load_corpus() if Path(one.path).parent.name == area):
        names = {name for message in failure.messages for name in compile_template(message.text).names}
        for cause in failure.causes:
            for text in filter(None, (cause.advice, cause.hosted_advice)):
                faults += [f"{failure.id}/{cause.id}: {one}" for one in faults_of(text, cause.check, names)]
    assert not faults, "\n".join(faults)
