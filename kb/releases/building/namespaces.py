"""From the summaries of one release to the names in each of its modules.

Star imports, lazy tables and stubs are settled here. Re-exports and inheritance stay as references, which
keeps the history small; `kb.releases.lookup` follows them.
"""

import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kb import packages
from kb.releases import entries as e
from kb.releases.building.bindings import Binding
from kb.releases.building.summary import Summary
from kb.releases.building.wheels import Sources

_RENAMES_KEYWORD = re.compile(r"(deprecat|rename).*(kwarg|arg|param)", re.I)
_KEEPS_OLD_CALLS = re.compile(r"valid|deprecat|compat|legacy", re.I)
_KEEPS_INIT = re.compile(
    r"doc|deprecat|compatib|final|export|ordering|set_module|requires|experimental|kernel"
)


class Namespaces:
    def __init__(self, sources: Sources, earlier: "Namespaces | None" = None) -> None:
        self._sources = sources
        self._tables: e.Snapshot = {}
        self._modules = sorted(sources.code)
        summaries = [summary for summary in sources.code.values() if summary]
        self._taken_by = {
            binding.name: summary.takes_keywords
            for summary in summaries
            if summary.takes_keywords
            for binding in summary.bindings
            if binding.kind == "function"
        }
        self._endings = sorted({ending for summary in summaries for ending in summary.served_endings})
        if earlier and earlier._taken_by == self._taken_by:
            for module, summary in sources.code.items():
                if (
                    summary
                    and summary is earlier._sources.code.get(module)
                    and self._stands_alone(module, summary)
                ):
                    self._tables[module] = earlier._tables[module]

    def snapshot(self) -> e.Snapshot:
        """Every module's table, and the modules that may exist without a file."""
        snapshot = {module: self.table_of(module) for module in self._sources.code}
        for module in self._sources.stubs:
            snapshot.setdefault(module, {e.MODULE: e.UNSURE})
        for module, summary in self._sources.code.items():
            for name in summary.quoted if summary else ():
                registered = module + name if name.startswith(".") else name
                if registered.rpartition(".")[0] in self._sources.packages and not registered.endswith("."):
                    snapshot.setdefault(registered, {e.MODULE: e.UNSURE})
        for module in () if self._sources.is_built else self._made_by_build():
            snapshot.setdefault(module, {e.MODULE: e.UNSURE})
        return snapshot

    def _made_by_build(self) -> Iterator[str]:
        """The modules that a source archive imports from itself and lacks, such as `vllm._C`."""
        for module, summary in self._sources.code.items():
            for imported in summary.imports if summary else ():
                wanted, name = self._absolute(module, imported), ""
                while wanted and wanted not in self._sources.code:
                    wanted, _, name = wanted.rpartition(".")
                if name and wanted in self._sources.packages and name not in self.table_of(wanted):
                    yield f"{wanted}.{name}"

    def _stands_alone(self, module: str, summary: Summary) -> bool:
        """Whether the module's table is the same whatever else the release holds."""
        borrows = module in self._sources.packages or summary.writes_globals or summary.replaces_itself
        return not borrows and not any(each.kind == "star" or each.needs for each in summary.bindings)

    def table_of(self, module: str) -> e.Table:
        """A module's names, from its source and then its stub."""
        if module in self._tables:  # perhaps half made, as in a real circular import
            return self._tables[module]
        table = self._tables[module] = {e.MODULE: e.CLOSED}
        summary, stub = self._sources.code.get(module), self._sources.stubs.get(module)
        if summary and stub and summary.borrows_getattr:  # `lazy_loader.attach_stub`: the stub is the code
            self._fill(table, module, replace(stub, bindings=summary.bindings + stub.bindings))
        elif summary:
            self._fill(table, module, summary)
            if summary.borrows_getattr and not summary.lazy:
                table[e.MODULE] = e.OPEN
        else:
            table[e.MODULE] = e.OPEN
        if stub and (table[e.MODULE] in (e.OPEN, e.STUBBED) or e.MAYBE in table.values()):
            self._add_stub(table, module, stub)
            if summary and not summary.forwards:
                table[e.MODULE] = e.STUBBED
        return table

    def _fill(self, table: e.Table, module: str, summary: Summary) -> None:
        """Put into the table what a file binds, exports lazily or may make at run time."""
        is_lazy = bool(summary.lazy) or summary.scans is not None
        is_dynamic = summary.serves or summary.writes_globals or summary.replaces_itself
        if summary.writes_globals or (not is_lazy and (summary.forwards or summary.replaces_itself)):
            table[e.MODULE] = e.OPEN
        if is_lazy and summary.replaces_itself:  # what the file itself bound is thrown away
            table[e.MODULE] = " ".join([e.REPLACED, *self._endings])
            bindings = [
                each for each in summary.bindings if each.name.startswith("__") or each.name in summary.quoted
            ]
        else:
            bindings = [
                each
                for each in summary.bindings
                if each.branch != "typing" or (each.kind == "star" and is_dynamic)
            ]
        bindings = [each for each in bindings if not any(self._fails(module, need) for need in each.needs)]
        self._bind(table, module, bindings, is_stub=False)
        for name in self._doubtful(module, bindings):
            table[name] = e.MAYBE
        for name, submodule in summary.lazy.items():
            table[name] = f"={module}.{submodule}:{name}"
        if summary.scans is not None:
            self._add_scanned(table, f"{module}.{summary.scans}".rstrip("."))
        if is_dynamic and table[e.MODULE] != e.OPEN:
            typed = [each.name for each in summary.bindings if each.branch == "typing" and not is_lazy]
            for name in (*summary.quoted, *typed):
                if name.isidentifier():
                    table.setdefault(name, e.MAYBE)
        if table[e.MODULE] in (e.OPEN, e.STUBBED):
            for name in summary.exports or ():
                if name.isidentifier():
                    table.setdefault(name, e.VALUE)

    def _fails(self, module: str, imported: str) -> bool:
        """Whether nobody with this wheel can import that: it is unpublished, or a file that was left out."""
        wanted = self._absolute(module, imported)
        if packages.is_unpublished(wanted):
            return True
        if not self._sources.is_built:
            return False
        nearest = wanted
        while nearest and nearest not in self._sources.code and nearest not in self._sources.stubs:
            nearest = nearest.rpartition(".")[0]
        # A compiled or plain module may make its submodules at run time, and so may a package that says so.
        parent = self._sources.code.get(nearest)
        return nearest != wanted and nearest in self._sources.packages and bool(parent and not parent.quoted)

    def _doubtful(self, module: str, bindings: list[Binding]) -> list[str]:
        """Names that only a guarded import binds, from a package that nobody is known to be able to have."""
        times_bound = Counter(binding.name for binding in bindings)
        doubtful = []
        for binding in bindings:
            if binding.kind == "import" and binding.needs and times_bound[binding.name] == 1:
                source = self._absolute(module, binding.needs[-1])
                if not _is_obtainable(source) and source.partition(".")[0] not in self._sources.code:
                    doubtful.append(binding.name)
        return doubtful

    def _bind(self, table: e.Table, module: str, bindings: list[Binding], is_stub: bool) -> None:
        """Apply the bindings to the table in order, as running the file would."""
        is_dataclass = skips_members = False
        for binding in bindings:
            name, kind = binding.name, binding.kind
            owner, _, _ = name.rpartition(".")
            if kind == "star":
                self._add_star(table, self._absolute(module, binding.words[0]), binding)
            elif owner and skips_members:
                continue
            elif kind == "deleted":
                table.pop(name, None)
            elif kind == "field":
                if is_dataclass:
                    table[f"{owner}.{e.FIELDS}"] += " " + name.removeprefix(f"{owner}.")
            elif kind == "instance":
                if owner or is_stub:
                    table.setdefault(name, e.VALUE if is_stub else e.INSTANCE)
            elif (
                not owner
                and name in table
                and (binding.branch == "fallback" or (kind == "value" and table[name][0] in "cf"))
            ):
                skips_members = True
            else:
                table[name] = self._entry(module, binding, is_stub)
                if kind == "class" and not owner:
                    skips_members = False
                    if is_dataclass := any(each[0].endswith("dataclass") for each in binding.decorators):
                        table[f"{name}.{e.FIELDS}"] = e.FUNCTION

    def _entry(self, module: str, binding: Binding, is_stub: bool) -> str:
        """How the history spells a binding."""
        if binding.kind == "function":
            decorators = [each[0] for each in binding.decorators]
            if any(name.endswith(("property", ".setter", ".deleter")) for name in decorators):
                return e.VALUE
            # Overloads and compiled functions take more than any one signature shows.
            return (
                f"{e.FUNCTION} {e.ANY_KEYWORD}"
                if is_stub
                else " ".join([e.FUNCTION, *self._keywords(binding), e.SHAPE + binding.shape])
            )
        if binding.kind == "class" and "." not in binding.name:
            bases = [base for base in binding.words if not base.startswith("metaclass=")]
            makers = [each[0] for each in binding.decorators if not each[0].endswith("dataclass")]
            makers += [base for base in binding.words if base not in bases and not base.endswith("ABCMeta")]
            if is_stub:
                return " ".join([e.CLASS, *bases, e.FROM_STUB])
            computed = not all(_KEEPS_INIT.search(maker) for maker in makers)
            return " ".join([e.CLASS, *bases, *[e.COMPUTED_INIT] * computed])
        if binding.kind == "import":
            return f"={self._absolute(module, binding.words[0])}:{binding.words[1]}"
        if binding.kind == "same" and "." not in binding.name and binding.words[0] != binding.name:
            return f"={module}:{binding.words[0]}"
        return e.VALUE

    def _keywords(self, function: Binding) -> list[str]:
        """A function's keywords, with those that its decorators take for it."""
        keywords = [word for word in function.words if word not in ("self", "cls")]
        for dotted, *given in function.decorators:
            name = dotted.rpartition(".")[2]
            if _RENAMES_KEYWORD.search(name):
                names = [text.rpartition("=")[2] for text in given if re.match(r"((old|new)\w*=)?\w+$", text)]
                keywords += [e.TOLERATED + ">".join(names[:2])] if names else []
            elif e.ANY_KEYWORD not in function.words:
                mark = e.TOLERATED if _KEEPS_OLD_CALLS.search(name) else e.MAYBE
                keywords += [
                    mark + word
                    for word in dict.fromkeys(self._taken_by.get(name, ()))
                    if word not in keywords
                ]
        return keywords

    def _add_star(self, table: e.Table, source: str, star: Binding) -> None:
        """Put into the table what `from source import *` binds."""
        if "dummy" in source:  # stand-ins for when a framework is not installed
            return
        is_compiled = not self._sources.code.get(source)
        if is_compiled and source not in self._sources.stubs:
            table[e.MODULE] = e.STUBBED if table[e.MODULE] == e.STUBBED else e.OPEN
            return
        names, complete = self._exports(source)
        if source not in self._sources.code:  # only a stub, so there is nothing to refer to
            is_function = {name for name, entry in self.table_of(source).items() if entry[0] == e.FUNCTION}
            names = {name: self.table_of(source)[name] if name in is_function else e.VALUE for name in names}
        if is_compiled:
            table[e.MODULE] = e.STUBBED
        elif not complete and table[e.MODULE] == e.CLOSED:
            table[e.MODULE] = e.OPEN
        for name, entry in names.items():
            if star.branch == "plain" or name not in table:
                table[name] = entry

    def _exports(self, module: str, asked: tuple[str, ...] = ()) -> tuple[e.Table, bool]:
        """What `from module import *` binds, and whether that is all of it."""
        table = self.table_of(module)
        summary = self._sources.code.get(module) or self._sources.stubs.get(module)
        public = [name for name in table if name and name[0] != "_" and "." not in name]
        if summary is None or summary.exports is None:
            names = {name: e.MAYBE if table[name] == e.MAYBE else f"={module}:{name}" for name in public}
            return names, table[e.MODULE].startswith((e.CLOSED, e.REPLACED))
        names, complete = {}, True
        for part in summary.exports:
            other = table.get(part.removesuffix(".__all__"), f"{module}.{part.removesuffix('.__all__')}")
            other = other.strip("=:").replace(":", ".")
            if part.isidentifier():
                names[part] = f"={module}:{part}"
            elif part.startswith("-"):
                names.pop(part[1:], None)
            elif other in self._sources.code and other not in asked:
                theirs, all_of_theirs = self._exports(other, (*asked, module))
                names.update(
                    (name, e.MAYBE if entry == e.MAYBE else f"={module}:{name}")
                    for name, entry in theirs.items()
                )
                complete &= all_of_theirs
            else:
                names = dict.fromkeys(public, e.MAYBE) | names
                complete &= table[e.MODULE].startswith((e.CLOSED, e.REPLACED))
        return names, complete

    def _add_scanned(self, table: e.Table, folder: str) -> None:
        """Put into the table what the `__all__` of any module in the folder lists."""
        # In sorted order, what is in a package lies between its name with "." and with the next character.
        for module in self._modules[
            bisect(self._modules, f"{folder}.") : bisect(self._modules, f"{folder}/")
        ]:
            summary = self._sources.code[module]
            for name in summary.exports or () if summary else ():
                if name.isidentifier():
                    table.setdefault(name, f"={module}:{name}")

    def _add_stub(self, table: e.Table, module: str, stub: Summary) -> None:
        """Add what a stub declares and the source did not settle."""
        declared = {e.MODULE: e.CLOSED}
        # A stub's imports may only serve its annotations, so they confirm names and add none.
        bindings = [
            each for each in stub.bindings if each.kind != "import" or table.get(each.name) == e.MAYBE
        ]
        self._bind(declared, module, bindings, is_stub=True)
        helpers = {each.name for each in stub.bindings if each.kind == "class" and _is_for_checkers(each)}
        declared = {name: entry for name, entry in declared.items() if name.partition(".")[0] not in helpers}
        new = {
            name for name in declared if table.get(name, e.MAYBE) in (e.MAYBE, e.VALUE) and "." not in name
        }
        for name, entry in declared.items():
            if name.partition(".")[0] in new:
                is_helper = (
                    name.startswith("_") and not entry.startswith((e.FUNCTION, e.CLASS)) and "." not in name
                )
                table[name] = e.MAYBE if is_helper else entry
        for name in _handed_on(stub):
            if f"{module}.{name}" not in self._sources.code:  # a submodule needs no entry
                table.setdefault(name, e.MAYBE)

    def _absolute(self, module: str, imported: str) -> str:
        """The full name of what a module imports."""
        name = imported.lstrip(".")
        if not (level := len(imported) - len(name)):
            return name
        parts = module.split(".")
        return ".".join([*parts[: len(parts) - level + (module in self._sources.packages)], name]).strip(".")


def _is_obtainable(module: str) -> bool:
    """Whether the module is Python's own, or a part of a package in the registry."""
    top, *inside = module.split(".")
    known = packages.registry()
    return top in sys.stdlib_module_names or top in known or ".".join([top, *inside[:1]]) in known


def _handed_on(stub: Summary) -> list[str]:
    """What a stub imports for its users, by `x as x` or `__all__`. Some systems lack it: `numpy.float128`."""
    imports = [binding for binding in stub.bindings if binding.kind == "import"]
    exported = set(stub.exports or ())
    return [each.name for each in imports if each.name in exported or each.words[1:] == (each.name,) * 2]


def _is_for_checkers(cls: Binding) -> bool:
    """Whether a stub's class exists only for type checkers."""
    words = {word.rpartition(".")[2] for word in (*cls.words, *(each[0] for each in cls.decorators))}
    return bool(words & {"TypedDict", "Protocol", "type_check_only"})
