"""Putting teams together, and the scripted players."""

from collections.abc import Collection, Sequence

from crisisops_lite.core.player import Player

from .city import lacking
from .engine import objection
from .model import MAX_TURNS, Incident, Observation, Orders, Posting, Unit


def careful_team(view: Observation, incident: Incident, taken: Collection[str] = ()) -> list[Unit]:
    """What an incident lacks, by every rule. Faulty units go first, wherever they are allowed."""
    reserved = {other.only_unit for other in view.open if other is not incident}
    free = [
        unit
        for unit in sorted(view.units, key=lambda unit: not unit.faulty)
        if not (unit.at or unit.name in {*taken, *reserved} or objection(unit, incident))
    ]
    return first_of_each(view, lacking(view, incident), free)


def first_of_each(view: Observation, kinds: Sequence[str], units: Sequence[Unit]) -> list[Unit]:
    found = (next((unit for unit in units if view.kind(unit) == kind), None) for kind in kinds)
    return [unit for unit in found if unit]


def postings(units: Sequence[Unit], incident: Incident) -> tuple[Posting, ...]:
    return tuple(Posting(unit=unit.name, incident_id=incident.incident_id) for unit in units)


def dispatcher(view: Observation) -> Orders:
    """Sends every incident its whole team at once. Those with the most rules choose first."""
    orders: tuple[Posting, ...] = ()
    for incident in sorted(view.open, key=lambda incident: "hazmat" not in incident.needs):
        orders += postings(careful_team(view, incident, [o.unit for o in orders]), incident)
    return Orders(dispatches=orders)


def staller(view: Observation) -> Orders:
    """The dispatcher, after waiting for as long as it can."""
    can_wait = view.turn + max(i.turns - i.progress for i in view.open) < MAX_TURNS
    return Orders() if can_wait else dispatcher(view)


PLAYERS = {policy.__name__: Player.of(policy.__name__, policy) for policy in (staller, dispatcher)}
