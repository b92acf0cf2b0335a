"""Where things go on the map. `board.html` draws them."""

import re
from typing import NamedTuple

from crisisops_lite.drawing.html import render

from .model import Observation, Report, Unit, Zone
from .odds import chances
from .roads import journey
from .scenario import PLOTS_IN_A_ROW
from .terms import DEGRADED_ROAD_STEPS, FITTING_UNITS, FLIGHT_STEPS

WIDTH = 900
CARD_WIDTH = 280
MARGIN = 12
ROAD_ROOM = 44
DEPOT_HEIGHT = 34

Point = tuple[float, float]


class Road(NamedTuple):
    """A quadratic curve from a depot to a zone."""

    start: Point
    bend: Point
    end: Point

    def at(self, t: float) -> Point:
        x, y = (
            round((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c, 1)
            for a, b, c in zip(*self, strict=True)
        )
        return x, y


class Card(NamedTuple):
    zone: Zone
    reports: list[Report]
    corner: Point
    road: Road
    road_steps: int
    visitors: list[tuple[Unit, Point]]


class District(NamedTuple):
    name: str
    top: float
    depot: Point
    depot_width: float
    parked: list[Unit]
    cards: list[Card]


def draw(view: Observation) -> str:
    zones = view.visible_zones
    most_reports = max((len(_reports(view, zone)) for zone in zones), default=0)
    card_height = 56 + 18 * most_reports
    two_rows = any(zone.plot >= PLOTS_IN_A_ROW for zone in zones)
    band = 2 * MARGIN + DEPOT_HEIGHT + (card_height + ROAD_ROOM) * (2 if two_rows else 1)
    names = sorted({zone.district_id for zone in zones})
    districts = [_district(view, name, i * band, card_height) for i, name in enumerate(names)]
    return render(
        "worlds/crisis/board.html",
        view=view,
        districts=districts,
        width=WIDTH,
        height=band * len(names),
        card_width=CARD_WIDTH,
        card_height=card_height,
        depot_height=DEPOT_HEIGHT,
        chances=chances(view),
        fitting=FITTING_UNITS,
        zone_names={zone.zone_id: zone.name for zone in zones},
        log=_named_log(view),
    )


def _district(view: Observation, name: str, top: float, card_height: float) -> District:
    fleet = [unit for unit in view.resources if unit.district_id == name]
    x, y = WIDTH / 2, top + MARGIN + card_height + ROAD_ROOM + DEPOT_HEIGHT / 2
    half_width = 34 + 14 * len(fleet)
    cards = []
    for zone in view.visible_zones:
        if zone.district_id == name:
            row, column = divmod(zone.plot, PLOTS_IN_A_ROW)
            across, down = column - 1, 1 if row else -1
            end = (x + across * (CARD_WIDTH + 16), y + down * (ROAD_ROOM + DEPOT_HEIGHT / 2))
            start = (x + across * half_width, y + down * (8 if across else DEPOT_HEIGHT / 2))
            road = Road(start, (end[0], start[1] if across else (start[1] + end[1]) / 2), end)
            corner = (end[0] - CARD_WIDTH / 2, end[1] - (0 if row else card_height))
            steps = zone.travel_steps + DEGRADED_ROAD_STEPS * (zone.access_status == "degraded")
            visitors = _visitors(view, zone, road)
            cards.append(Card(zone, _reports(view, zone), corner, road, steps, visitors))
    parked = [unit for unit in fleet if unit.status == "available"]
    return District(name, top, (x, y), 2 * half_width, parked, cards)


def _visitors(view: Observation, zone: Zone, road: Road) -> list[tuple[Unit, Point]]:
    visitors = []
    for unit in view.resources:
        if unit.target_zone_id == zone.zone_id:
            is_drone = unit.unit_type == "recon_drone"
            along = 0.25 if unit.status == "blocked" else 0.97
            if unit.status == "en_route" and unit.until_step is not None:
                whole = FLIGHT_STEPS if is_drone else journey(unit, zone)
                along = max(0.2, 1 - (unit.until_step - view.time_step) / whole)
            x, y = road.at(along)
            visitors.append((unit, (x - 28 * is_drone, y)))
    return visitors


def _reports(view: Observation, zone: Zone) -> list[Report]:
    return [report for report in view.reports if report.zone_id == zone.zone_id]


def _named_log(view: Observation) -> list[str]:
    """The log speaks in ids, for programs. The board speaks in the names that it shows."""
    names = {zone.zone_id: zone.name for zone in view.visible_zones}
    names |= {unit.unit_id: unit.unit_type.replace("_", " ") for unit in view.resources}
    names |= {report.report_id: report.report_id.replace("-", " #") for report in view.reports}
    return [
        re.sub(
            r"\b(zone|unit|report)-\d+", lambda found: names.get(found[0], found[0]), line
        ).replace("_", " ")
        for line in view.incident_log
    ]
