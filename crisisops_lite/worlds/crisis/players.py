"""The scripted players."""

from collections.abc import Sequence
from random import Random
from typing import Any

from crisisops_lite.core.player import Player, Policy
from crisisops_lite.core.world import AnyWorld

from . import actions
from .actions import Action
from .commander import command
from .menu import candidates
from .model import Crisis, Observation
from .odds import certainty
from .scripts import BEST_SCRIPTS, parse_script


def idle(view: Observation) -> Action:
    return actions.Noop()


def hasty(view: Observation) -> Action:
    """The commander, acting on the likeliest report without checking it."""
    return command(view, without=("verify_report", "request_recon"))


def oracle(crisis: Crisis) -> Action:
    """The commander, told which reports are true."""
    return command(crisis.view, certainty(crisis.view, crisis.secrets.true_reports))


def farmer(view: Observation) -> Action:
    """Looks busy. It prefers a unit that will fail, as that leaves the zone open for another."""
    needs = {zone.zone_id: zone.required_unit_types for zone in view.visible_zones}
    types = {unit.unit_id: unit.unit_type for unit in view.resources}

    def appeal(action: Action) -> int:
        match action:
            case actions.AllocateUnit():
                return 5 if types[action.unit_id] not in needs[action.zone_id] else 2
            case actions.RerouteUnit() | actions.DispatchSupplies():
                return 4
            case actions.Noop():
                return 0
            case actions.PublishSitrep():
                return 1 if view.time_step == view.briefing.episode_cap - 1 else -1
        return 3

    return max(candidates(view), key=appeal)


def scripted(script: Sequence[Action]) -> Policy:
    """Plays a fixed list of actions, and reads nothing."""
    remaining = iter(script)

    def act(unread: Any) -> Action:
        return next(remaining, actions.Noop())

    return act


def _blind(world: AnyWorld, rng: Random) -> Policy:
    return scripted(parse_script(BEST_SCRIPTS[world.name]))


PLAYERS = {
    player.name: player
    for player in (
        Player.of("idle", idle),
        Player("blind", _blind),
        Player.of("hasty", hasty),
        Player.of("farmer", farmer),
        Player.of("commander", command),
        Player.of("oracle", oracle, sees_secrets=True),
    )
}
