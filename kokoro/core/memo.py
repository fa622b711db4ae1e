"""Small results kept by key between runs."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)


class Memo:
    """JSON values in one SQLite file. Several processes may use it at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the values of those keys that are stored."""
        query = "SELECT value FROM memo WHERE key = ?"
        try:
            with closing(self._connect()) as database:
                rows = ((key, database.execute(query, (key,)).fetchone()) for key in keys)
                return {key: json.loads(row[0]) for key, row in rows if row}
        except sqlite3.OperationalError:
            raise  # locked or out of space: the file itself is sound
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            log.warning("The cache %s is damaged (%s); rebuilding it.", self.path, error)
            self.path.unlink(missing_ok=True)
            return {}

    def put(self, values: Mapping[str, Any]) -> None:
        rows = [(key, json.dumps(value, ensure_ascii=False)) for key, value in values.items()]
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=120)
        database.execute("CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value TEXT)")
        return database
