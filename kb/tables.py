"""The TOML tables in `data/`. A wheel brings them parsed, which spares every answer the parser."""

import marshal
from contextlib import suppress
from typing import Any

from kb.settings import DATA

BUILT = DATA / "built"  # filled when the package is built, by `hatch_build.py`
MARSHAL_FORMAT = 4  # which every Python reads. Marshal keeps tuples, and runs no code


def read_table(name: str) -> dict[str, Any]:
    """The contents of the file of this name. A parsed copy counts only while the file is as it was."""
    source = (DATA / name).read_bytes()
    with suppress(OSError, EOFError, ValueError, TypeError):
        made_from, table = marshal.loads((BUILT / f"{name}.parsed").read_bytes())
        if made_from == source:
            return dict(table)
    import tomllib

    return tomllib.loads(source.decode())


def build_tables() -> None:
    """Writes the parsed copy of every table."""
    for path in DATA.glob("*.toml"):
        parsed = marshal.dumps((path.read_bytes(), read_table(path.name)), MARSHAL_FORMAT)
        (BUILT / f"{path.name}.parsed").write_bytes(parsed)
