"""The ids that have been seen. SQLite moves them to disk, so that memory does not grow."""

import weakref
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3


class SeenIds:
    @cached_property
    def _table(self) -> "sqlite3.Connection":
        import sqlite3

        # A stream may be read on by another thread.
        table = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, table.close)
        table.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")
        return table

    def count(self, name: str) -> int:
        """How often it has been seen, this time included."""
        if self._table.execute("INSERT OR IGNORE INTO ids VALUES (?, 1)", (name,)).rowcount:
            return 1
        self._table.execute("UPDATE ids SET count = count + 1 WHERE id = ?", (name,))
        return int(self._table.execute("SELECT count FROM ids WHERE id = ?", (name,)).fetchone()[0])

    def unique(self, name: str) -> str:
        """The id itself the first time, and then with ~2, ~3 and so on."""
        while (count := self.count(name)) > 1:
            name = f"{name}~{count}"
        return name
