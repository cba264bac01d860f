"""Parses the tables and the failures, and indexes those, while the package is built, so no answer has to.

What this leaves in `kb/data/built/` goes by the content of the data and of the code. After an edit in an
editable install, it is passed over for whatever has changed.
"""

import os
import shutil
import sys
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildIndexes(BuildHookInterface):
    def initialize(self, version, build_data):
        sys.path.insert(0, self.root)
        from kb.sources.corpus.prebuilding import prebuild
        from kb.tables import BUILT, build_tables

        shutil.rmtree(BUILT, ignore_errors=True)
        with TemporaryDirectory() as home:
            os.environ.update(KB_HOME=home, KB_FAILURES="")
            prebuild(BUILT)
        build_tables()
