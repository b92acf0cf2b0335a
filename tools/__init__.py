"""Scripts for maintainers. Run them as `python -m tools.NAME`."""
