"""Exercise checks, the glossary, progress, and handing the course out."""

from .checking import check
from .pages import course_map, glossary, setup_check, show_source
from .parameters import check_parameters

__all__ = ["check", "check_parameters", "course_map", "glossary", "setup_check", "show_source"]
