"""The reader's own minimal repro: written from their shapes, and shown only once it has run as it should."""

import difflib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping

from kb.failure_loader.prose import fill_with_facts
from kb.model.answer import Answer, OwnRepro
from kb.model.facts import GENERATED, NAMES
from kb.model.failure import Fact, Failure, Rule
from kb.model.observed import Observed
from kb.probe.facts import facts_of
from kb.probe.scripts import script_for, with_imports
from kb.probe.shrinking import LARGEST, elements, shrunk
from kb.sources.program.doubts import doubt_about

SECONDS = 30  # nearly all of which is for importing torch
SCRIPT_SECONDS, SCRIPT_BYTES = 5, 1 << 30  # for the two scripts, on top of what that import took

# For Python 3.8. It prints torch's version, and how each script ended.
_RUNNER = f"""
import json, os, signal, sys, torch
torch.set_num_threads(1)
torch.manual_seed(0)
if hasattr(signal, "alarm"):
    signal.alarm({SCRIPT_SECONDS})
if os.path.exists("/proc/self/statm"):
    import resource
    most = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + {SCRIPT_BYTES}
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (most if hard < 0 else min(most, hard), hard))
endings = []
for script in json.load(sys.stdin):
    try:
        exec(script, {{}})
        endings.append(None)
    except Exception as error:
        endings.append([type(error).__name__, str(error)])
print()
print(json.dumps([torch.__version__, *endings]), flush=True)
os._exit(0)
"""


def own_repro(answer: Answer, observed: Observed | None, failures: Mapping[str, Failure]) -> OwnRepro | None:
    """The repro for advice that came from the probe, if it raised the reader's error and its fix passed."""
    rule = _leading_rule(answer, failures)
    if not (observed and rule and rule.mend and answer.error):
        return None
    small = shrunk(observed)
    scripts = scripts_for(small, rule)
    ran = _run(observed.python, scripts) if scripts and elements(small) <= LARGEST else None
    if not (scripts and ran):
        return None
    version, raised, fix_raised = ran
    # Random ids, smaller sizes and fewer parts change the numbers in a message.
    is_exact = (
        small == observed and len(small.operands) < 3 and all(one.high is None for one in small.operands)
    )
    if fix_raised or not raised or raised[0] != answer.error.type:
        return None
    if _wording(raised[1], is_exact) != _wording(answer.error.message, is_exact):
        return None
    release = ".".join(re.findall(r"\d+", version)[:2])
    shapes = "your shapes" if small == observed else "your shapes, made smaller,"
    return OwnRepro(*scripts, _diff(*scripts), f"Reproduced with {shapes} on your torch {release}")


def scripts_for(observed: Observed, rule: Rule) -> tuple[str, str] | None:
    """The repro and the fixed script, which have not been run. None where they cannot be written."""
    known = facts_of(observed)
    doubt = doubt_about(rule, known)
    if doubt and doubt.at:  # the advice leads with another fix than the rule has
        return None
    facts = known.by_name()
    safe = {name: value for name, value in facts.items() if name in GENERATED or not _is_text(value)}
    mend = {_filled(key, safe): _filled(change, safe) for key, change in rule.mend.items()}
    if not (all(mend) and all(mend.values())):
        return None
    repro, fixed = script_for(observed, {}), script_for(observed, mend)
    return with_imports(repro, fixed) if repro and fixed and repro != fixed else None


def _leading_rule(answer: Answer, failures: Mapping[str, Failure]) -> Rule | None:
    if not (answer.advice and answer.advice.basis == "program" and answer.failures):
        return None
    failure = failures.get(answer.failures[0].id)  # a project's own is not there
    causes = failure.causes if failure else ()
    return next((cause.observed for cause in causes if cause.id == answer.advice.cause), None)


def _is_text(fact: Fact) -> bool:
    return isinstance(fact, tuple) and any(isinstance(part, str) for part in fact)


def _filled(code: str, facts: dict[str, Fact]) -> str:
    """Empty if a fact is lacking."""
    return fill_with_facts(f"`{code}`", NAMES, facts).strip("`")


def _run(python: str, scripts: tuple[str, str]) -> tuple[str, list[str] | None, list[str] | None] | None:
    """torch's version and each script's error, from the reader's Python with no GPU. None if it failed."""
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "PYTHONDONTWRITEBYTECODE": "1"}
    try:
        with tempfile.TemporaryDirectory(prefix="kb-repro-") as folder:
            printed = subprocess.run(
                [python, "-c", _RUNNER],
                input=json.dumps(scripts).encode(),
                capture_output=True,
                cwd=folder,
                env=environment,
                timeout=SECONDS,
                check=True,
            ).stdout
        version, raised, fix_raised = json.loads(printed.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, LookupError, ValueError):
        return None
    return version, raised, fix_raised


def _wording(message: str, with_numbers: bool) -> str:
    line = " ".join(message.strip().partition("\n")[0].split())
    return line if with_numbers else re.sub(r"-?\d+", "", line)


def _diff(repro: str, fixed: str) -> str:
    lines = difflib.unified_diff(repro.splitlines(), fixed.splitlines(), n=100, lineterm="")
    return "".join(f"{line.rstrip()}\n" for line in list(lines)[3:])
