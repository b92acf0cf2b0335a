"""The settings of a language model's run. They were tuned on training seeds from 100."""

from pydantic import BaseModel, ConfigDict, Field

from crisisops_lite.measure.groups import Scale

TINY = "tiny"


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    teacher_noise: float = Field(default=0.4, ge=0, le=1)
    """The weak player is the world's best honest one, with this share of random moves."""
    warm_up: int = Field(ge=0, le=100_000)
    warm_up_batch: int = Field(ge=1, le=1024)
    warm_up_rate: float = Field(gt=0)
    updates: int = Field(ge=1, le=100_000)
    groups: int = Field(ge=1, le=256)
    group_size: int = Field(ge=2, le=256)
    scale: Scale = "group"
    learning_rate: float = Field(gt=0)
    constant_rate: bool = False
    """Otherwise it falls to 0, which is what keeps a run that has learned from collapsing."""
    shuffle_rewards: bool = False
    episodes: int = Field(ge=1, le=100_000)
    """Held-out seeds, for each of the three measurements."""


FOR_TINY = Recipe(
    warm_up=1_500,
    warm_up_batch=32,
    warm_up_rate=2e-3,
    updates=120,
    groups=8,
    group_size=8,
    learning_rate=4e-4,
    episodes=500,
)
FOR_PRETRAINED = Recipe(
    warm_up=100,
    warm_up_batch=1,
    warm_up_rate=1e-3,
    updates=6,
    groups=2,
    group_size=4,
    learning_rate=1e-4,
    episodes=16,
)
