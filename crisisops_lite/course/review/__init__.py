"""The review board: three broken environments to repair, and a quiz."""

from .panels import QuizPanel, ReviewPanel
from .standing import course_result

__all__ = ["QuizPanel", "ReviewPanel", "course_result"]
