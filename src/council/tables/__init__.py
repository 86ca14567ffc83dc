"""The one reader of users' tables: text or xlsx, long or wide."""

from council.tables.layout import Column, Wide
from council.tables.read import Table, read_table

__all__ = ["Column", "Table", "Wide", "read_table"]
