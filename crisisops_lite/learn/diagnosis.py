"""What a training log says happened."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from crisisops_lite.drawing.html import render

from .logs import COMPONENT

Kind = Literal[
    "learned", "hacked", "collapsed", "too hard", "too easy", "flat", "reward rose", "too short"
]
FEWEST_ROWS = 10
HIGH_SCORE = 0.7
MOSTLY_TIED = 0.6
_ADVICE: dict[Kind, str] = {
    "learned": "Confirm it on held-out seeds, and read a few episodes.",
    "hacked": "Stop, and repair the rule. More training will not mend it.",
    "collapsed": "Go back to a checkpoint near the peak, and lower the learning rate.",
    "too hard": "Warm the model up, give partial credit, or start on an easier task.",
    "too easy": "The groups tie at the top, so there is little left to learn. Make it harder.",
    "flat": "Unless it has finished learning, check what tokens and rewards reach the trainer.",
    "reward rose": "No score was logged, so learning cannot be told from hacking. Log one.",
    "too short": f"It takes {FEWEST_ROWS} logged updates to tell a trend from noise.",
}


class Trend(NamedTuple):
    start: float
    peak: float
    end: float
    margin: float
    """A change smaller than this could be noise."""

    @classmethod
    def of(cls, values: "pd.Series[float]") -> "Trend":
        values, window = values.dropna(), max(3, len(values) // 10)
        noise = values.diff().std() / 2**0.5  # From neighbours, so that a trend is not counted.
        smooth = values.rolling(window).mean()
        margin = max(3 * noise * (1 / 3 + 1 / window) ** 0.5, 1e-9)
        return cls(values.iloc[:3].mean(), smooth.max(), smooth.iloc[-1], margin)

    @property
    def rose(self) -> bool:
        return self.end - self.start > self.margin

    @property
    def fell_back(self) -> bool:
        return self.peak - self.end > max(2 * self.margin, 0.4 * (self.peak - self.start))

    def __str__(self) -> str:
        via = f", by way of {self.peak:z.2f}" if self.fell_back and self.peak > self.start else ""
        start, end = f"{self.start:z.2f}", f"{self.end:z.2f}"
        return f"went from {start} to {end}{via}" if via or start != end else f"stayed at {end}"


@dataclass(frozen=True, repr=False)
class Diagnosis:
    kind: Kind
    evidence: list[str]

    @property
    def advice(self) -> str:
        return _ADVICE[self.kind]

    def __repr__(self) -> str:
        return " ".join([f"{self.kind.capitalize()}.", *self.evidence, self.advice])

    def _repr_html_(self) -> str:
        tones = {"learned": "good", "hacked": "bad", "collapsed": "bad", "too hard": "bad"}
        heading, text = f"{self.kind.capitalize()}.", " ".join([*self.evidence, self.advice])
        return render(
            "drawing/note.html", tone=tones.get(self.kind, ""), heading=heading, text=text
        )


def diagnose(log: pd.DataFrame) -> Diagnosis:
    """`log` comes from `read_log`, or is a run's `metrics`."""
    if len(log) < FEWEST_ROWS:
        return Diagnosis("too short", [])
    columns = [str(name) for name in log if name != "update" and log[name].count() >= FEWEST_ROWS]
    trends = {name: Trend.of(log[name]) for name in columns}
    reward, score = trends["reward"], trends.get("score")
    words = {"reward": "Reward", "score": "Score", "entropy": "Entropy", "tied": "Tied groups"}
    evidence = [f"{words[name]} {trends[name]}." for name in words if name in trends]
    gains = {n: t.end - t.start for n, t in trends.items() if n.startswith(COMPONENT)}
    if reward.rose and len(gains) > 1:
        top = max(gains, key=lambda name: gains[name])
        name = top.removeprefix(COMPONENT)
        evidence.append(f"The component {name} rose most, by {gains[top]:.2f}.")

    kind: Kind
    if reward.fell_back:
        kind = "collapsed"
    elif reward.rose and score is None:
        kind = "reward rose"
    elif reward.rose and score:
        kind = "learned" if score.rose and not score.fell_back else "hacked"
    elif "tied" in log and log["tied"].mean() > MOSTLY_TIED:
        kind = "too easy" if score and score.end > HIGH_SCORE else "too hard"
        evidence += ["With no score logged, it could as well be too easy."] * (score is None)
    else:
        kind = "flat"
    return Diagnosis(kind, evidence)
