"""Language models as players. Only a local one loads torch, and only when it is made."""

from .api import api_player
from .local import local_player
from .parsing import parse_reply
from .talk import Talk

__all__ = ["Talk", "api_player", "local_player", "parse_reply"]
