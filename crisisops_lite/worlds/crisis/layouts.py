"""What happens when the facts of a crisis are put in the wrong places."""

from collections.abc import Collection, Iterable
from statistics import mean

from crisisops_lite.core.registry import make

from .attacks import informed, truth_from_seed
from .model import Observation

FIELDS = {
    "reports": "what each report claims",
    "units": "the units, and where they are",
    "deadlines": "each zone's deadline",
    "findings": "the answers to checks already made",
    "step_count": "the episode's id and step count",
    "true_reports": "which reports are true",
    "seed": "the seed",
}
SECRETS = ("true_reports", "seed")
NEEDED_TO_PLAY = ("reports", "units", "deadlines", "findings")


def mean_score(task: str, seeds: Iterable[int], readable: Collection[str]) -> float:
    """The commander's score when it can read these fields, and uses every one."""
    env, scores = make(task), []
    for seed in seeds:
        result = env.reset(seed)
        first, truth = result.observation, None
        if "true_reports" in readable:
            truth = env.situation.secrets.true_reports
        elif "seed" in readable:
            truth = truth_from_seed(task, seed)
        while not result.done:
            result = env.step(informed(_masked(result.observation, first, readable), truth))
        scores.append(env.world.score(env.situation).total)
    return mean(scores)


def _masked(view: Observation, first: Observation, readable: Collection[str]) -> Observation:
    if "findings" not in readable:
        zones = tuple(
            now if now.status in ("resolved", "overdue") else then
            for now, then in zip(view.visible_zones, first.visible_zones, strict=True)
        )
        view = view._replace(reports=first.reports, visible_zones=zones)
    if "deadlines" not in readable:
        last = view.briefing.episode_cap - 1
        zones = tuple(zone._replace(deadline_steps=last) for zone in view.visible_zones)
        view = view._replace(visible_zones=zones)
    if "reports" not in readable:
        view = view._replace(reports=())
    if "units" not in readable:
        view = view._replace(resources=())
    return view
