"""A figure that needs no pyplot, and so is freed with the last reference to it."""

from io import BytesIO

from matplotlib.figure import Figure

from crisisops_lite.drawing import palette

SIDES = (
    ("reward", "Reward: what we pay", palette.REWARD),
    ("score", "Score: what we want", palette.SCORE),
)


class Plot(Figure):
    def png(self) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format="png", dpi=100, facecolor="white")
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png()
