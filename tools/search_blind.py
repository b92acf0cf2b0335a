"""Search for the best fixed script on each crisis task, for `worlds/crisis/scripts.py`.

Run it after any change to the rules: `python -m tools.search_blind [TASK ...]`. It climbs from
several starts on tuning seeds, and picks among the summits on other tuning seeds.
"""

import sys
from random import Random
from statistics import mean

from crisisops_lite.worlds.crisis import WORLDS
from crisisops_lite.worlds.crisis.model import Crisis
from crisisops_lite.worlds.crisis.scripts import parse_script
from crisisops_lite.worlds.crisis.world import DrawnCrisis

STARTS = 3
MUTATIONS = 700
SEARCH_SEEDS = range(150)
CHOICE_SEEDS = range(1_000, 2_000)

Script = tuple[list[str], list[set[int]]]
"""The orders, and the four lists of the closing sitrep."""


def spell(script: Script) -> str:
    orders, lists = script
    sitrep = ":".join(",".join(map(str, sorted(numbers))) for numbers in lists)
    return " ".join([*orders, f"publish:{sitrep}"])


def value(world: DrawnCrisis, starts: list[Crisis], script: Script) -> float:
    scores = []
    for crisis in starts:
        for action in parse_script(spell(script)):
            crisis, _ = world.advance(crisis, action)
        scores.append(world.score(crisis).total)
    return mean(scores)


def mutate(world: DrawnCrisis, script: Script, rng: Random) -> Script:
    view = world.start(0).view
    report, zone, unit = (
        rng.randint(1, len(things)) for things in (view.reports, view.visible_zones, view.resources)
    )
    words = ["wait", f"verify:{report}", f"flag:{report}", f"send:{unit}:{zone}"] * 2
    if view.supply_stock:
        words += [f"recon:{zone}", f"reroute:{unit}", f"evacuate:{zone}", f"supply:{zone}"]
        words += [f"open:{rng.randint(1, world.task.districts)}"]
    orders, lists = list(script[0]), [set(numbers) for numbers in script[1]]
    position = rng.randrange(len(orders))
    match rng.choice(["replace", "replace", "insert", "remove", "sitrep"]):
        case "replace":
            orders[position] = rng.choice(words)
        case "insert":
            orders = [*orders[:position], rng.choice(words), *orders[position:-1]]
        case "remove":
            orders = [*orders[:position], *orders[position + 1 :], "wait"]
        case _:
            which = rng.randrange(4)
            lists[which] ^= {zone if which in (1, 2) else report}
    if len(orders) > 1 and rng.random() < 0.05:
        orders.pop()
    return orders, lists


def search(world: DrawnCrisis) -> tuple[float, str]:
    rng, starts = Random(0), [world.start(seed) for seed in SEARCH_SEEDS]
    summits = []
    for _ in range(STARTS):
        script: Script = (["wait"] * (world.task.briefing.episode_cap - 1), [set()] * 4)
        best = value(world, starts, script)
        for _ in range(MUTATIONS):
            rival = mutate(world, script, rng)
            if (worth := value(world, starts, rival)) > best:
                script, best = rival, worth
        summits.append(script)
    fresh = [world.start(seed) for seed in CHOICE_SEEDS]
    return max((value(world, fresh, script), spell(script)) for script in summits)


if __name__ == "__main__":
    for world in WORLDS:
        if world.name in sys.argv[1:] or len(sys.argv) == 1:
            score, script = search(world)
            print(f'"{world.name}": "{script}",  # {score:.3f}', flush=True)
