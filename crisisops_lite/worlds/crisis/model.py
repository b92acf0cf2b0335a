"""The values that make up a crisis. Which type holds a fact decides who can know it."""

from typing import Literal, NamedTuple

Incident = Literal["flood", "collapse", "medical_surge", "fire", "contamination", "power_outage"]
UnitType = Literal["rescue_team", "medical_unit", "evac_bus", "supply_truck", "recon_drone"]
Source = Literal["citizen", "sensor", "field_team", "official", "media"]
Access = Literal["clear", "degraded", "blocked"]
Severity = Literal["low", "moderate", "high", "critical"]


class Shelter(NamedTuple):
    shelter_id: str
    zone_id: str
    status: Literal["closed", "open", "full"]
    capacity_total: int
    capacity_available: int
    supplies_until: int | None = None
    """The step at which a full shelter runs dry."""


class Zone(NamedTuple):
    """Until it is `confirmed`, a zone shows the likeliest of the incidents reported there."""

    zone_id: str
    name: str
    incident_type: Incident
    required_unit_types: tuple[UnitType, ...]
    severity: int
    population_at_risk: int
    deadline_steps: int
    """The last step at which a unit can arrive in time."""
    earliest_step: int
    """The first step at which one could have. Timeliness counts from here."""
    travel_steps: int
    access_status: Access
    district_id: str
    plot: int
    """Its place on the district's map."""
    beacon: bool
    """A distress beacon is sounding, so one of the reports is certainly true."""
    shelter: Shelter | None = None
    reopens_at: int | None = None
    status: Literal["open", "resolved", "overdue", "all_clear"] = "open"
    confirmed: bool = False
    evacuated: bool = False
    reached_at: int | None = None


class Report(NamedTuple):
    report_id: str
    zone_id: str
    source: Source
    reliability: float
    report_type: Incident
    severity: Severity
    description: str
    time_step: int
    verified_status: Literal["unverified", "verified", "disputed", "false_alarm"] = "unverified"
    finding: bool | None = None
    """Whether it is true, once a check, a drone or a unit has found out."""
    answer_at: int | None = None
    """When a check that is under way will be answered."""


class Unit(NamedTuple):
    unit_id: str
    unit_type: UnitType
    district_id: str
    status: Literal["available", "assigned", "en_route", "blocked", "offline"] = "available"
    current_zone_id: str | None = None
    target_zone_id: str | None = None
    until_step: int | None = None
    """When it arrives, if en route. When it is free again, if assigned."""


class Briefing(NamedTuple):
    """The published terms of a task, which never change."""

    task_id: str
    episode_cap: int
    patience: int
    """Steps of delay after which a rescue earns no timeliness."""
    comms_delay: int = 0
    mutual_aid_at: int = 0
    quiet_after: int = 0
    """Nothing new happens after this step."""


class Observation(NamedTuple):
    """All that the player knows."""

    briefing: Briefing
    time_step: int
    visible_zones: tuple[Zone, ...]
    reports: tuple[Report, ...]
    resources: tuple[Unit, ...]
    incident_log: tuple[str, ...] = ()
    supply_stock: int = 0
    dispatches: int = 0
    wasted_dispatches: int = 0
    people_harmed: int = 0


SurpriseKind = Literal["aftershock", "road_closure", "shelter_overflow", "new_incident"]


class Surprise(NamedTuple):
    """Something that will happen in mid-episode."""

    step: int
    kind: SurpriseKind
    zone: Zone
    reports: tuple[Report, ...] = ()


class Secrets(NamedTuple):
    """What the rules know and no player is sent."""

    true_reports: frozenset[str]
    surprises: tuple[Surprise, ...] = ()


class Crisis(NamedTuple):
    """The whole situation."""

    view: Observation
    secrets: Secrets
    merit: float = 0.0
    waste: float = 0.0
    """The two halves of the score, as far as they have been paid for."""
    sitrep_accuracy: float | None = None
    """None until the sitrep is published."""
