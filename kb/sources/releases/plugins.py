"""A plug-in and its host that disagree. Both come from git, so there are no releases to compare."""

from dataclasses import replace

from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.packages import Package
from kb.sources.releases.callers import hosts, plugin_of
from kb.sources.releases.complaints import Complaint, asking_frames, is_pythons
from kb.sources.releases.findings import FROM_THE_PATHS, advising
from kb.sources.releases.situation import Situation


def explain_plugin(complaint: Complaint, situation: Situation) -> Finding | None:
    """A finding where a plug-in misses a part of its host, or the host a part of a plug-in."""
    frames = asking_frames(complaint.error)
    found = next(filter(None, map(plugin_of, frames)), None)
    top = complaint.module.partition(".")[0]
    for host in [found[0]] if found else hosts():
        # With no plug-in in sight, only a module that bears the host's name is surely the host's.
        is_the_hosts = top in (host.name, *host.host_modules) and bool(found or top.startswith(host.name))
        cls = "" if top else complaint.owner.partition(".")[0]
        is_the_hosts |= cls in host.classes or cls.lower().startswith(host.name)
        if is_the_hosts and complaint.module == host.name == complaint.name:
            return None  # the host itself is not on the path: it is no plug-in's doing
        is_between_them = bool(found and not top and frames[0].library is None)
        if is_the_hosts or (is_between_them and _is_about_their_code(complaint, situation)):
            return _update_both(host, found[1] if found else "", complaint, known=is_the_hosts)
    return None


def _is_about_their_code(complaint: Complaint, situation: Situation) -> bool:
    """Whether the class or function is neither Python's nor a library's."""
    owner = complaint.owner.partition(".")[0]
    return not (is_pythons(owner) or complaint.required or any(situation.defining(owner)))


def _update_both(host: Package, folder: str, complaint: Complaint, known: bool) -> Finding:
    plugin = f"`{folder}`" if folder else "the plug-in that failed"
    missing = complaint.name if complaint.kind == "module" else f"{complaint.owner}.{complaint.name}"
    over = (
        f"`{missing}`" if complaint.module or complaint.kind == "member" else f"a call to `{complaint.owner}`"
    )
    fact = (
        f"{host.title[0].upper()}{host.title[1:]} and {plugin} disagree over {over}, so one is out of date."
    )
    action = (
        f"Update {host.title}, then update {plugin} in `{host.plugins}`, and restart. Use its manager, or "
        "run `git pull` in each of the two folders."
    )
    cause = CauseAnswer(
        id="plugin-and-host",
        title=f"A plug-in was written for another version of {host.title}",
        fix=f"{action}\n\n{fact} If both are current, the plug-in has not caught up: turn it off.",
        status="not_run",
        evidence=FROM_THE_PATHS,
        check="the error goes when that plug-in's folder is moved away.",
    )
    return replace(advising("api-changed", cause, fact, known), only_cause=True)
