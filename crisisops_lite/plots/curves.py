"""Reward beside score, over a training run."""

from collections.abc import Mapping

import pandas as pd

from crisisops_lite.drawing import palette

from .figure import Plot

SMOOTHING = 5
_SIDES = (
    ("reward", "Reward: what we pay", palette.REWARD),
    ("score", "Score: what we want", palette.SCORE),
)


def learning_curves(
    metrics: pd.DataFrame, baseline: Mapping[str, float] | None = None, label: str = "commander"
) -> Plot:
    """Each update's batch mean (faint) and its running mean. `baseline` adds dashed lines."""
    figure = Plot(figsize=(8.8, 2.9), layout="constrained")
    for axes, (column, title, colour) in zip(figure.subplots(1, 2), _SIDES, strict=True):
        values = metrics[column]
        axes.plot(metrics["update"], values, color=colour, alpha=0.3, linewidth=1)
        smooth = values.rolling(SMOOTHING, min_periods=1, center=True).mean()
        axes.plot(metrics["update"], smooth, color=colour, linewidth=2.2, label="learner")
        if baseline is not None:
            axes.axhline(baseline[column], color="#444", linestyle="--", linewidth=1, label=label)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_xlabel("update")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=9)
        if column == "score":
            axes.set_ylim(0, 1)
    return figure
