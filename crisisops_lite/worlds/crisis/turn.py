"""One step in the making."""

from typing import TypeVar

from crisisops_lite.core.rule import Event

from .log import Reason, entry
from .model import Crisis, Observation, Report, Shelter, Unit, Zone

Thing = TypeVar("Thing", bound=Zone | Report | Unit)


class Refusal(Exception):
    """An order that cannot be carried out. Rules raise it before they change anything."""

    def __init__(self, reason: Reason, subject: str) -> None:
        self.reason, self.subject = reason, subject


class Turn:
    """A scratch copy of a crisis, which the rules edit and `view` freezes again.

    It lives for one call of `advance`, so the crisis that it was copied from never changes.
    """

    def __init__(self, crisis: Crisis) -> None:
        view, self.secrets, self.merit, self.waste, self.sitrep_accuracy = crisis
        (
            self.briefing, self.now, self.zones, self.reports, self.units, self.log,
            self.supply_stock, self.dispatches, self.wasted_dispatches, self.people_harmed,
        ) = view  # fmt: skip
        self.step = self.now + 1
        self.events: list[Event] = []

    def view(self) -> Observation:
        return Observation(
            self.briefing, self.now, self.zones, self.reports, self.units, self.log,
            self.supply_stock, self.dispatches, self.wasted_dispatches, self.people_harmed,
        )  # fmt: skip

    def note(self, kind: str, subject: str = "", detail: str = "") -> None:
        """Record an event, and its line in the incident log."""
        event, line = entry(self.step, kind, subject, detail)
        self.events.append(event)
        self.log += (line,)

    def put_zone(self, zone: Zone) -> None:
        self.zones = _swapped(self.zones, zone)

    def put_report(self, report: Report) -> None:
        self.reports = _swapped(self.reports, report)

    def put_unit(self, unit: Unit) -> None:
        self.units = _swapped(self.units, unit)

    def put_shelter(self, shelter: Shelter) -> None:
        self.put_zone(find(self.zones, shelter.zone_id)._replace(shelter=shelter))

    def shelter(self, shelter_id: str) -> Shelter:
        for zone in self.zones:
            if zone.shelter and zone.shelter.shelter_id == shelter_id:
                return zone.shelter
        raise Refusal(Reason.UNKNOWN_ID, shelter_id)


def find(things: tuple[Thing, ...], wanted_id: str) -> Thing:
    """The id of a zone, a report or a unit is its first field."""
    for thing in things:
        if thing[0] == wanted_id:
            return thing
    raise Refusal(Reason.UNKNOWN_ID, wanted_id)


def _swapped(things: tuple[Thing, ...], new: Thing) -> tuple[Thing, ...]:
    index = 0
    while things[index][0] != new[0]:
        index += 1
    copy = [*things]
    copy[index] = new
    return tuple(copy)
