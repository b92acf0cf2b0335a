"""Exercise checks, the glossary, progress, and handing the course out."""

from .checking import check
from .pages import course_map, glossary, setup_check, show_source

__all__ = ["check", "course_map", "glossary", "setup_check", "show_source"]
