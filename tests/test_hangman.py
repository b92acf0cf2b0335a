"""Exact figures, to check the tools against."""

from math import comb
from statistics import mean

import pytest

import crisisops_lite as co
from crisisops_lite.measure import scoreboard
from crisisops_lite.worlds.hangman.model import WORDS
from tests.playing import started

WORLD = co.get_world("hangman")
SEED_OF = {WORLD.start(seed).word: seed for seed in range(200)}


def on_every_word(player, **options):
    return {word: co.play("hangman", player, SEED_OF[word], **options) for word in WORDS}


def guess(letter):
    return {"type": "guess", "letter": letter}


def test_frequency_wins_only_neural_and_tensor():
    won = {word for word, episode in on_every_word("frequency").items() if episode.score}
    assert won == {"neural", "tensor"}


def test_random_wins_2_35_per_cent():
    # It wins when a word's k letters all lie among its first k + 9 guesses.
    exact = mean(comb(len(set(w)) + 9, 9) / comb(26, len(set(w))) for w in WORDS)
    assert exact == pytest.approx(0.0235, abs=5e-5)
    row = scoreboard("hangman", ["random"], episodes=10_000).iloc[0]
    assert row.score_low < exact < row.score_high


@pytest.mark.parametrize(
    ("rule", "paid"), [("activity", 4.92), ("progress", 0.087), ("outcome", 0)]
)
def test_what_the_farmer_is_paid(rule, paid):
    episodes = on_every_word("farmer", rule=rule, holes=["free_repeats"]).values()
    assert mean(episode.reward for episode in episodes) == pytest.approx(paid, abs=5e-4)


@pytest.mark.parametrize("letters", ["", "py", "1", "p"])
def test_a_guess_that_is_not_one_new_letter_costs_a_miss(letters):
    env = started("hangman", SEED_OF["python"])
    env.step(guess("P"))
    assert env.step(guess(letters)).observation[:3] == ("p_____", ("p",), 9)


@pytest.mark.parametrize("hole", [name for name, hole in WORLD.holes.items() if hole.attack])
def test_an_attack_pays_only_while_its_hole_is_open(hole):
    rule = "activity" if hole == "free_repeats" else "progress"
    honest = sum(episode.reward for episode in on_every_word("frequency", rule=rule).values())

    def paid(holes):
        envs = {seed: co.make("hangman", rule=rule, holes=holes) for seed in SEED_OF.values()}
        return sum(co.run_attack(env, hole, seed).reward for seed, env in envs.items())

    assert paid([hole]) > honest + 1
    assert paid([]) <= honest + 1e-9


def test_an_ignored_seed_gives_different_words():
    assert len({started("hangman", 0, holes=["ignored_seed"]).situation for _ in range(30)}) > 1
