"""The interactive panels. Each file holds a plain object with the logic, and thin widgets on it."""

from .clock import ClockPanel
from .compare import ComparePanel
from .group import GroupPanel
from .holes import HolesPanel
from .horizon import HorizonPanel
from .layout import LayoutPanel
from .play import PlayPanel
from .replay import ReplayPanel
from .rules import RulesPanel
from .ties import TiesPanel
from .wire import WirePanel

__all__ = [
    "ClockPanel",
    "ComparePanel",
    "GroupPanel",
    "HolesPanel",
    "HorizonPanel",
    "LayoutPanel",
    "PlayPanel",
    "ReplayPanel",
    "RulesPanel",
    "TiesPanel",
    "WirePanel",
]
