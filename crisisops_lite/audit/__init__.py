"""Find the leak or the exploit before training does. docs/audit.md explains each probe."""

from .report import Report
from .run import assert_clean, audit

__all__ = ["Report", "assert_clean", "audit"]
