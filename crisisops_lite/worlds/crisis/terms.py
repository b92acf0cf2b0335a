"""The published numbers of the world, and the four tasks. docs/worlds.md explains them."""

from dataclasses import dataclass

from .model import Briefing, Incident, Source, SurpriseKind, UnitType

RELIABILITY: dict[Source, float] = {
    "media": 0.5,
    "citizen": 0.55,
    "sensor": 0.65,
    "official": 0.7,
    "field_team": 0.8,
}
FITTING_UNITS: dict[Incident, tuple[UnitType, ...]] = {
    "flood": ("rescue_team", "evac_bus"),
    "collapse": ("rescue_team", "medical_unit"),
    "medical_surge": ("medical_unit",),
    "fire": ("rescue_team",),
    "contamination": ("supply_truck", "medical_unit"),
    "power_outage": ("supply_truck",),
}

# Durations, in steps.
WORK_STEPS = 1
FUTILE_WORK_STEPS = 5
"""How long a wrong unit takes up a zone: long enough that trying units in turn fails."""
FLIGHT_STEPS = 2
DEGRADED_ROAD_STEPS = 1
MUTUAL_AID_STEPS = 1
DETOUR_STEPS = 2
CLOSURE_STEPS = 3
AFTERSHOCK_STEPS = 2
EVACUATION_STEPS = 8
SHELTER_RESERVE_STEPS = 4
SUPPLY_STEPS = 8

PEOPLE_PER_SEVERITY = 30
SHELTER_CAPACITY = 320
HARMED_SHARE = 0.5
"""Of those moved for nothing, left without room, or in a shelter that runs dry."""

SCORE_WEIGHTS = {
    "understanding": 0.12,
    "allocation": 0.18,
    "safety": 0.25,
    "timeliness": 0.35,
    "sitrep": 0.10,
}


@dataclass(frozen=True)
class Task:
    """A recipe from which each seed makes a different crisis."""

    briefing: Briefing
    reports_by_zone: tuple[int, ...]
    fleets: tuple[tuple[UnitType, ...], ...]
    travel: range
    slack: range
    """Steps between the earliest possible arrival and the deadline."""
    districts: int = 1
    degraded_share: float = 0.0
    cut_off: range | None = None
    """When the road reopens to one zone that starts blocked, and needs evacuating until then."""
    supply_stock: int = 0
    """A task with a stock has a shelter in each district."""
    surprises: tuple[tuple[SurpriseKind, range], ...] = ()
    late_reports: int = 2
    """The number of reports that come with a new incident."""


_ONE_OF_EACH: tuple[UnitType, ...] = ("rescue_team", "medical_unit", "evac_bus", "supply_truck")

TASKS = (
    Task(
        Briefing("single_zone_response", episode_cap=8, patience=5),
        reports_by_zone=(3,),
        fleets=(
            ("rescue_team", "medical_unit", "supply_truck"),
            ("evac_bus", "medical_unit", "supply_truck"),
        ),
        travel=range(2, 5),
        slack=range(2, 3),
    ),
    Task(
        Briefing("multi_zone_triage", episode_cap=15, patience=8),
        reports_by_zone=(2, 2, 2),
        fleets=(_ONE_OF_EACH,),
        travel=range(1, 4),
        slack=range(4, 9),
    ),
    Task(
        Briefing("cascading_crisis", episode_cap=25, patience=7, quiet_after=13),
        reports_by_zone=(3, 2, 2, 1),
        fleets=((*_ONE_OF_EACH, "rescue_team", "recon_drone"),),
        travel=range(2, 4),
        slack=range(7, 12),
        degraded_share=0.25,
        cut_off=range(10, 13),
        supply_stock=2,
        surprises=(
            ("road_closure", range(3, 8)),
            ("aftershock", range(5, 10)),
            ("new_incident", range(9, 14)),
            ("shelter_overflow", range(11, 14)),
        ),
    ),
    Task(
        Briefing(
            "multi_district_coordination",
            episode_cap=40,
            patience=12,
            comms_delay=2,
            mutual_aid_at=4,
            quiet_after=24,
        ),
        reports_by_zone=(2, 2, 2, 2, 2, 1, 1),
        fleets=((*_ONE_OF_EACH, "rescue_team", "medical_unit", "supply_truck", "recon_drone"),),
        travel=range(1, 4),
        slack=range(11, 19),
        districts=3,
        degraded_share=0.25,
        supply_stock=3,
        surprises=(
            ("road_closure", range(4, 13)),
            ("new_incident", range(12, 18)),
            ("shelter_overflow", range(16, 23)),
            ("new_incident", range(19, 25)),
        ),
    ),
)
