"""Searches and mines Windrow's indexes, and starts its jobs. docs/python.md is the manual."""

from ._native import DamageError, Error, Hit, Item, QueryError, UsageError
from .index import AddressRecord, Index, Query, Term, open
from .jobs import Job, start_job

__all__ = ["AddressRecord", "DamageError", "Error", "Hit", "Index", "Item", "Job", "Query", "QueryError",
           "Term",
           "UsageError", "open", "start_job"]
