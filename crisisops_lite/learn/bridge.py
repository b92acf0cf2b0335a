"""Any world as the arguments of TRL's `GRPOTrainer`."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np

from crisisops_lite.core.env import Env
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.registry import RuleLike, TaskLike, make
from crisisops_lite.core.seeds import TRAINING
from crisisops_lite.llm.local import require_training_extra
from crisisops_lite.llm.transcript import ChatFormat
from crisisops_lite.measure.groups import TIE_TOLERANCE
from crisisops_lite.remote.mirror import MirroredEnv

from .tools import ToolEnvironment

PROBLEMS = 20_000


class Bridge:
    """`GRPOTrainer(model, processing_class=tokenizer, args=config, **bridge.whole_episodes())`

    A row of the dataset is a seed, and TRL repeats a row to make a group. Each component of the
    rule is a reward function. `shuffle_rewards` is a control: it hands each episode another's pay.
    """

    def __init__(
        self,
        task: TaskLike,
        *,
        rule: RuleLike = None,
        holes: Iterable[str] = (),
        url: str | None = None,
        seed: int = 0,
        shuffle_rewards: bool = False,
    ) -> None:
        require_training_extra()
        self._model_env, self._url = make(task, rule=rule, holes=holes), url
        self._seeds, self._shuffle = Random(seed).sample(TRAINING, PROBLEMS), shuffle_rewards
        self._envs: list[Env] = []

    def whole_episodes(self, max_reply_tokens: int | None = None) -> dict[str, Any]:
        """The model writes JSON actions, turn by turn, as it does in `crisisops eval`."""
        # TRL hands rollout_func only the prompts, so the seed travels as one. No model reads it.
        rows = {"prompt": [str(seed) for seed in self._seeds]}
        return self._arguments(rows, rollout_func=partial(self._roll_out, max_reply_tokens))

    def as_tools(self) -> dict[str, Any]:
        """The model calls the tool `act`, and TRL runs the loop, with vLLM if it is set up."""
        rows = {"prompt": [[{"role": "user", "content": ""}]] * PROBLEMS, "seed": self._seeds}
        return self._arguments(rows, environment_factory=lambda: ToolEnvironment(self._new_env()))

    def close(self) -> None:
        """Give back the sessions that are held on a server."""
        for env in self._envs:
            env.close()

    def _arguments(self, rows: dict[str, Any], **how: Any) -> dict[str, Any]:
        from datasets import Dataset

        functions = [self._reward_function(name) for name in self._model_env.rule.weights]
        return {"train_dataset": Dataset.from_dict(rows), "reward_funcs": functions, **how}

    def _new_env(self) -> Env:
        like = self._model_env
        self._envs.append(MirroredEnv(self._url, like) if self._url else like.branch())
        return self._envs[-1]

    def _roll_out(
        self, max_reply_tokens: int | None, prompts: list[str], trainer: Any
    ) -> dict[str, Any]:
        import torch
        from trl.models import unwrap_model_for_generation

        from crisisops_lite.llm.sampling import Speakers, play_batch

        while len(self._envs) < len(prompts):
            self._new_env()
        envs, chat_format = self._envs[: len(prompts)], ChatFormat(trainer.processing_class)
        # Drawn from torch's generator, which a checkpoint restores and each process seeds apart.
        dice = [Random(seed) for seed in torch.randint(2**62, [len(prompts)]).tolist()]
        with unwrap_model_for_generation(trainer.model_wrapped, trainer.accelerator) as model:
            was_training = model.training
            speakers = Speakers(
                model.eval(), chat_format, dice, trainer.temperature, max_reply_tokens
            )
            try:
                play_batch(speakers, envs, [int(prompt) for prompt in prompts])
            finally:
                model.train(was_training)
        rows = [(row, row.is_models.index(1)) for row in speakers.transcripts]
        return {
            "prompt_ids": [row.tokens[:first] for row, first in rows],
            "completion_ids": [row.tokens[first:] for row, first in rows],
            "logprobs": [row.logprobs[first:] for row, first in rows],
            "env_mask": [row.is_models[first:] for row, first in rows],
            "episode": [Episode.of(env, "model") for env in envs],
        }

    def _reward_function(self, name: str) -> Callable[..., list[float]]:
        rule = self._model_env.rule

        def pay(log_metric: Any, trainer_state: Any, **batch: Any) -> list[float]:
            episodes = batch.get("episode") or [tool._finish() for tool in batch["environments"]]
            if name == next(iter(rule.weights)):
                for metric, value in _metrics(episodes).items():
                    log_metric(metric, value)
            paid = [episode.split(rule)[name] for episode in episodes]
            if self._shuffle:
                Random(trainer_state.global_step).shuffle(paid)  # Alike for every component.
            return paid

        pay.__name__ = name
        return pay


def _metrics(episodes: Sequence[Episode]) -> dict[str, float]:
    """TRL's own share of ties reads 0 under batch scaling, so we log ours."""
    from accelerate.utils import gather_object

    groups: dict[int, list[float]] = {}
    # A group may be spread over several processes.
    for seed, reward in gather_object([(episode.seed, episode.reward) for episode in episodes]):
        groups.setdefault(seed, []).append(reward)
    steps = sum(len(episode.moves) for episode in episodes)
    return {
        "score": float(np.mean([episode.score for episode in episodes])),
        "valid_rate": 1 - sum(episode.forfeits for episode in episodes) / steps,
        "tied": float(np.mean([np.ptp(group) < TIE_TOLERANCE for group in groups.values()])),
    }
