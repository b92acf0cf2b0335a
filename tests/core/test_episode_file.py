import json

import pytest

import crisisops_lite as co
from tests.playing import CASES, LONG_FORMS, started


@pytest.mark.parametrize("task", co.tasks())
def test_a_saved_episode_comes_back_whole(task, tmp_path):
    world = co.get_world(task)
    episode = co.play(task, "random", 2**65, holes=[*world.holes][1:4], rule=[*world.rules][-1])
    co.save_episode(episode, tmp_path / "e.json")
    loaded = co.load_episode(tmp_path / "e.json")
    assert loaded == episode
    assert loaded.replay() == episode.replay()


def test_free_text_is_kept(tmp_path):
    env = started("cascading_crisis")
    for action in [{"type": "noop", "reason": "évacuation, 避難"}, *LONG_FORMS]:
        env.step(action)
    co.save_episode(co.Episode.of(env, "Zoë"), tmp_path / "e.json")
    assert co.load_episode(tmp_path / "e.json") == co.Episode.of(env, "Zoë")


def test_a_version_1_file_opens_and_replays_however_it_was_saved(tmp_path):
    text = json.dumps(json.loads((CASES / "episode-v1.json").read_text()), indent=2)
    (tmp_path / "e.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    episode = co.load_episode(tmp_path / "e.json")
    assert episode == co.load_episode(CASES / "episode-v1.json")
    assert len(episode.replay()) == len(episode.moves) + 1 > 10


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "Invalid JSON"),
        (lambda text: text.replace('"version":1', '"version":9'), "version"),
    ],
)
def test_a_damaged_file_is_named(damage, cause, tmp_path):
    (tmp_path / "e.json").write_text(damage((CASES / "episode-v1.json").read_text()))
    with pytest.raises(co.InputError, match=rf"e\.json.*{cause}"):
        co.load_episode(tmp_path / "e.json")


def test_a_record_that_does_not_replay_says_so(tmp_path):
    record = json.loads((CASES / "episode-v1.json").read_text())
    (tmp_path / "e.json").write_text(json.dumps(record | {"seed": record["seed"] + 1}))
    with pytest.raises(co.EpisodeError, match="does not replay"):
        co.load_episode(tmp_path / "e.json").replay()
