"""Step through an episode."""

from typing import Any

import ipywidgets as widgets

from crisisops_lite.core.episode import Episode
from crisisops_lite.core.play import play
from crisisops_lite.core.player import PlayerLike, players_of, resolve_player
from crisisops_lite.core.registry import TaskLike, get_world, worlds_with

from .panel import Panel, button, dropdown, float_slider, fragment, int_slider, row, seed_box


class Replay:
    def __init__(self, episode: Episode) -> None:
        self.episode, self.observations = episode, episode.replay()

    def picture(self, step: int) -> str:
        """The board after `step` steps, under the move that led to it."""
        episode, caption = self.episode, None
        if step:
            caption = episode.world.caption(self.observations[step - 1], episode.actions[step - 1])
        heading = fragment("replay", episode=episode, moves=episode.moves[:step], caption=caption)
        return heading + episode.world.board(self.observations[step])


class ReplayView:
    """A step slider over a board, as a part of a panel."""

    def __init__(self, panel: Panel) -> None:
        self.slider = panel.watch(int_slider("step", 0, 0, 1, width="520px"))
        back = panel.watch(button("◀ back"), lambda: self._nudge(-1))
        forward = panel.watch(button("next ▶"), lambda: self._nudge(1))
        self._picture = widgets.HTML()
        self.box: Any = widgets.VBox([row(self.slider, back, forward), self._picture])
        self._replay: Replay | None = None

    def draw(self, episode: Episode) -> None:
        if self._replay is None or self._replay.episode != episode:
            first_time, self._replay = self._replay is None, Replay(episode)
            self.slider.max = len(episode.moves)
            self.slider.value = len(episode.moves) // 2 if first_time else self.slider.value
        self._picture.value = self._replay.picture(self.slider.value)

    def _nudge(self, steps: int) -> None:
        self.slider.value += steps


class ReplayPanel(Panel):
    """Replays a recorded episode or, given a task, any player's on any seed."""

    def __init__(
        self,
        source: TaskLike | Episode = "multi_zone_triage",
        player: PlayerLike | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self._view = ReplayView(self)
        if isinstance(source, Episode):
            self.episode = source
            self.show(self._view.box)
            return
        world = get_world(source)
        first = resolve_player(world, player or "random")
        self._worlds = worlds_with(world)
        self._players = {name: players_of(other) for name, other in self._worlds.items()}
        self._players[world.name][first.name] = first
        self.episode, names = play(world, first, seed), list(self._players[world.name])
        self._task = self.watch(dropdown("task", list(self._worlds), world.name), self._play)
        self._player = self.watch(dropdown("player", names, first.name), self._play)
        self._seed = self.watch(seed_box(seed), self._play)
        self._noise = self.watch(float_slider("noise", 0, 0, 1, 0.05), self._play)
        self.show(row(self._task, self._player, self._seed, self._noise), self._view.box)

    def draw(self) -> None:
        self._view.draw(self.episode)

    def _play(self) -> None:
        task, chosen = self._task.value, self._player.value
        names = self._player.options = tuple(self._players[task])
        self._player.value = chosen if chosen in names else names[0]
        world, player = self._worlds[task], self._players[task][self._player.value]
        self.episode = play(world, player, self._seed.value, noise=self._noise.value)
