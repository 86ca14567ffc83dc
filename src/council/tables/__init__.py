"""The one reader of users' tables: CSV, TSV and xlsx, long or wide."""

from council.tables.read import Column, Table, Wide, read_table

__all__ = ["Column", "Table", "Wide", "read_table"]
