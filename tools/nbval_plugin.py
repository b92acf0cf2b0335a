"""Saved outputs hold photographs in place of HTML, so nbval compares the text beside them."""

from typing import Any


def pytest_collectstart(collector: Any) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
