"""Play an episode by clicking."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import ipywidgets as widgets

from crisisops_lite.core.actions import Forfeit
from crisisops_lite.core.episode import Episode
from crisisops_lite.core.play import suggest
from crisisops_lite.core.player import PlayerLike, resolve_player
from crisisops_lite.core.registry import RuleLike, TaskLike, get_world, make, worlds_with
from crisisops_lite.core.tape import Tape
from crisisops_lite.core.world import Caption
from crisisops_lite.drawing.html import render

from .panel import Panel, button, dropdown, fragment, row, seed_box
from .tape_lines import tape_lines


class Game:
    """One episode, played through the three methods, with every call on tape."""

    def __init__(self, task: TaskLike, seed: int, rule: RuleLike, holes: Iterable[str]) -> None:
        self.env = make(task, rule=rule, holes=holes)
        self.tape = Tape(self.env)
        self.result = self.tape.reset(seed)

    def menu(self) -> dict[Caption, Any]:
        world, observation = self.env.world, self.result.observation
        actions = () if self.result.done else world.candidates(observation)
        return {world.caption(observation, action): action for action in actions}

    def choose(self, caption: Caption) -> None:
        """A second click on a button that has just left the menu does nothing."""
        if (action := self.menu().get(caption)) is not None:
            self.result = self.tape.step(action)

    def advice(self, adviser: PlayerLike) -> str:
        world = self.env.world
        if self.result.done:
            return "The episode is over."
        action = suggest(self.env, resolve_player(world, adviser))
        if isinstance(action, Forfeit):
            return f"It would forfeit the step. {action.reason}"
        return ": ".join(filter(None, world.caption(self.result.observation, action)))

    @property
    def episode(self) -> Episode:
        return Episode.of(self.env, "you")


class PlayPanel(Panel):
    """The board, a button for each candidate action, and the tape. `.episode` is the record."""

    def __init__(
        self,
        task: TaskLike = "single_zone_response",
        seed: int = 0,
        *,
        rule: RuleLike = None,
        holes: Iterable[str] = (),
        choose_task: bool = False,
        advisers: Sequence[PlayerLike] = (),
    ) -> None:
        super().__init__()
        self._game = Game(task, seed, rule, holes)
        world, self._rule = get_world(task), rule
        self._worlds = worlds_with(world)
        self._task = self.watch(dropdown("task", list(self._worlds), world.name), self._reset)
        self._seed = self.watch(seed_box(seed), self._reset)
        reset = self.watch(button("reset()"), self._reset)
        state = self.watch(button("state()"), lambda: self._game.tape.state())
        self._board, self._ending, self._tape = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._orders = widgets.VBox()
        self._rows: dict[str, Any] = {}
        self._buttons: dict[Caption, Any] = {}
        self._button_look = {"layout": widgets.Layout(width="auto"), "style": widgets.ButtonStyle()}
        controls = row(*[self._task][:choose_task], self._seed, reset, state)
        self._advice = widgets.Label()
        asking = [self._asking(advisers)] if advisers else []
        self.show(controls, self._board, self._orders, *asking, self._ending, self._tape)

    @property
    def episode(self) -> Episode:
        return self._game.episode

    def draw(self) -> None:
        game = self._game
        self._board.value = game.env.world.board(game.result.observation)
        by_row: dict[str, list[Any]] = {}
        for caption in game.menu():
            by_row.setdefault(caption.row, []).append(self._button(caption))
        names = sorted(by_row, key=lambda name: not name)  # The row without a name goes last.
        self._orders.children = [self._row(name, by_row[name]) for name in names]
        self._ending.value = (
            render("drawing/ending.html", episode=game.episode) if game.result.done else ""
        )
        lines = tape_lines(game.tape.calls)
        self._tape.value = fragment("tape", lines=lines, height=130, with_news=False)

    def _asking(self, advisers: Sequence[PlayerLike]) -> Any:
        """A name is looked up only when it is asked, so an unused model costs nothing."""
        known = {
            a if type(a) is str else resolve_player(self._game.env.world, a).name: a
            for a in advisers
        }
        choice = dropdown("adviser", list(known), next(iter(known)))

        def ask() -> None:
            self._advice.value = self._game.advice(known[choice.value])

        return row(choice, self.watch(button("Suggest a move"), ask), self._advice)

    def _reset(self) -> None:
        self._advice.value = ""
        world, holes = self._worlds[self._task.value], self._game.env.holes
        self._game = Game(world, self._seed.value, self._rule, holes)

    def _button(self, caption: Caption) -> Any:
        if caption not in self._buttons:
            control = widgets.Button(description=caption.label, **self._button_look)
            self._buttons[caption] = self.watch(control, partial(self._choose, caption))
        return self._buttons[caption]

    def _choose(self, caption: Caption) -> None:
        self._advice.value = ""
        self._game.choose(caption)

    def _row(self, name: str, buttons: list[Any]) -> Any:
        if name not in self._rows:
            label = widgets.Label(name, layout={"flex": "0 0 100px"})
            self._rows[name] = widgets.HBox([label, row()])
        self._rows[name].children[1].children = buttons
        return self._rows[name]
