"""The manual's Python code, run from its pages, keeps what the pages promise."""

import os
import re
import signal
import sys
import textwrap

import pyarrow
import pyarrow.parquet
import pytest
import rungs
from distributed import Client, LocalCluster

from harness import ROOT
from harness.pages import section
from harness.process import Process, attempt, run, wait_until

PAGES = "".join((ROOT / f"docs/pipelines/{name}.md").read_text() for name in ["python", "recipes"])
EXAMPLES = ["Calls", "Your own words", "Tables", "Large sets"]
REWARD, GYM, DASK = "A reward for a model", "A reasoning-gym dataset", "A sharded set with Dask"


def python_blocks(markdown):
    return re.findall(r"^```python\n(.*?)^```$", markdown, re.MULTILINE | re.DOTALL)


def code(heading):
    [block] = python_blocks(section(PAGES, heading))
    return block


def output_after(heading, more, folder):
    (folder / "reward.py").write_text(code(REWARD))
    return run(sys.executable, "-c", code(heading) + textwrap.dedent(more), cwd=folder).splitlines()


def test_every_block_is_run():
    assert python_blocks(PAGES) == [code(name) for name in [*EXAMPLES, REWARD, GYM, DASK]]


@pytest.mark.parametrize("page", [*EXAMPLES, "README"])
def test_the_examples_hold(server, page, tmp_path):
    readme = (ROOT / "python/README.md").read_text()
    [block] = python_blocks(readme) if page == "README" else [code(page)]
    for address in "", server.address:
        env = {"RUNGS_SERVER": address}
        printed = run(sys.executable, "-c", block + "print(game)", env=env, cwd=tmp_path)
        assert printed.endswith(f"{address}>\n")


def test_the_reward_takes_any_sound_ladder_and_knows_par(tmp_path):
    more = """
        ladders = ["cold cord card ward warm", "COLD, CORD, WORD, WORM, WARM"]
        ladders += ["cold cord corn worn worm warm", "cold cord", "cold warm", "cord card ward warm"]
        replies = [f"Not cold warm, but <answer>{ladder}</answer>" for ladder in ladders] + [""]
        print(reward(replies, begin=["cold"] * 7, end=["warm"] * 7))
        print(set(reward(map(" ".join, train["ladder"]), train["begin"], train["end"])))
        print(len(rows), [train["steps"].count(steps) for steps in range(3, 8)])
        held_out = [{puzzle["begin"], puzzle["end"]} for puzzle in test]
        print(any(ends <= set(ladder) for ladder in train["ladder"] for ends in held_out))
    """
    assert output_after(REWARD, more, tmp_path) == [
        "[1.0, 1.0, 0.8, 0.0, 0.0, 0.0, 0.0]",
        "{1.0}",
        "2000 [400, 400, 400, 400, 400]",
        "False",
    ]


def test_the_reward_warns_of_a_set_that_was_made_with_other_rules(tmp_path):
    more = """
        import warnings
        for made in test, game.generate(50, max_rarity=35, **filters):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                reward(map(" ".join, made["ladder"]), **made.to_dict())
            print(["but its par is" in str(warning.message) for warning in caught])
    """
    assert output_after(REWARD, more, tmp_path) == ["[]", "[True]"]


def test_the_reward_is_called_as_trl_calls_it(tmp_path):
    """The arguments are those of `GRPOTrainer._calculate_rewards` in TRL 1.20."""
    more = """
        import numpy, pandas, pyarrow
        inputs, right = [rows[0]] * 3, f"<answer>{' '.join(train[0]['ladder'])}</answer>"
        def said(content, role="assistant", **more):
            return {"role": role, "content": content, **more}
        call = said("", tool_calls=[{"type": "function", "function": {"name": "look_up"}}])
        for completions in (
            [right, "I give up.", ""],
            [right, None, float("nan")],
            [right, pandas.NA, pandas.NaT],
            [right, numpy.float32("nan"), pyarrow.scalar(None, pyarrow.string())],
            pandas.Series([right, None, None], dtype="string"),
            [[said(right)], [said(pandas.NA)], [said(float("nan"))]],
            [[said(right)], [said(None)], []],
            [[said(right, reasoning_content="Hm.")], [said("I give up.")], [said("")]],
            [[call, said("yes", "tool"), said(right)], [said(right), said("No.")], [call]],
        ):
            print(reward(
                prompts=[row["prompt"] for row in inputs],
                completions=completions,
                completion_ids=[[1], [2], []],
                **{key: [row[key] for row in inputs] for key in inputs[0] if key != "prompt"},
                trainer_state=object(), log_extra=print, log_metric=print,
            ))
    """
    assert output_after(REWARD, more, tmp_path) == ["[1.0, 0.0, 0.0]"] * 9


def test_the_dataset_works_within_reasoning_gym(tmp_path):
    more = """
        entries, score = list(dataset), reasoning_gym.get_score_answer_fn("rungs")
        print(len(entries), {entry["metadata"]["level"] for entry in entries})
        print({score(entry["answer"], entry) for entry in entries})
        print({score(wrong, entries[0]) for wrong in [None, "", entries[1]["answer"]]})
        print(entries == list(reasoning_gym.create_dataset("rungs", size=100, seed=7, level="hard")))
    """
    assert output_after(GYM, more, tmp_path) == ["100 {'hard'}", "{1.0}", "{0.0}", "True"]


def test_the_dataset_works_under_reasoning_gyms_wrappers(tmp_path):
    more = """
        from itertools import islice
        from reasoning_gym.composite import DatasetSpec
        from reasoning_gym.dataset import ReseedingDataset

        small = reasoning_gym.create_dataset("rungs", size=10, seed=7, word_length=3)
        first, far = small[3], small[400]
        print(len(small), small[3] == first, len({small[at]["question"] for at in range(401)}))
        endless = ReseedingDataset(small)
        entries = list(islice(endless, 1100))
        print(entries[400] == far, entries[500] != entries[0])
        print({endless.score_answer(entry["answer"], entry) for entry in entries})

        spec = DatasetSpec(name="rungs", weight=1, config={"word_length": 3, "size": 2})
        mixed = reasoning_gym.create_dataset("composite", size=9, seed=1, datasets=[spec])
        mixed.update_dataset_config("rungs", {"level": "easy"})
        print({(e["metadata"]["level"], mixed.score_answer(e["answer"], e)) for e in mixed})
        try:
            mixed.update_dataset_config("rungs", {"level": "tough"})
        except ValueError as error:
            print(str(error)[:10])

        few = reasoning_gym.create_dataset("rungs", seed=1, word_length=2, level="easy")
        print(few[0]["question"] == few[len(few.puzzles)]["question"], len(list(few)))
    """
    assert output_after(GYM, more, tmp_path) == [
        "10 True 401",
        "True True",
        "{1.0}",
        "{('easy', 1.0)}",
        "difficulty",
        "True 500",
    ]


@pytest.fixture
def cluster(tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "local_directory": tmp_path}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **options) as cluster:
        yield cluster


def test_dask_makes_what_one_process_would_through_kills_and_mixes_no_sets(tmp_path, cluster):
    # The whole set would take a debug build minutes.
    smaller = code(DASK).replace("SHARDS = 32", "SHARDS = 12")
    smaller = smaller.replace('"seed": 1', '"seed": 1, "endpoint_rarity": 10')
    folder, env = tmp_path / "puzzles", {"DASK_SCHEDULER_ADDRESS": cluster.scheduler_address}
    job = Process([sys.executable, "-c", smaller], tmp_path / "log", env, cwd=tmp_path)

    def shards():
        return {path: path.stat().st_ino for path in folder.glob("*.parquet")}

    with Client(cluster) as client:
        with job:
            wait_until(lambda: shards() or job.child.poll() is not None)
        wait_until(lambda: not any(client.processing().values()))
        # However far the killed job got, it now lacks a shard and has left a part of one.
        kept = shards()
        for path in sorted(kept)[1:]:
            path.rename(folder / f".{kept.pop(path)}.unfinished")
        (folder / ".0.unfinished").write_text("PAR1")
        os.link(min(kept), tmp_path / "keeps its inode in use")

        victim, process_id = client.run(os.getpid).popitem()
        # Frozen first, so that it surely dies with a shard unfinished.
        os.kill(process_id, signal.SIGSTOP)
        with job:
            try:
                wait_until(lambda: client.processing()[victim])
            finally:
                os.kill(process_id, signal.SIGKILL)
            assert job.child.wait() == 0

    whole = rungs.Game("english:games", server="").generate(
        None, seed=1, endpoint_rarity=10, word_length=4, steps=(4, 7)
    )
    made = shards()
    assert len(made) == len(list(folder.iterdir())) == 12
    assert kept.items() <= made.items()
    assert f"{len(whole)} puzzles" in job.log().splitlines()
    assert len(whole) > 5000
    rows = pyarrow.parquet.read_table(folder).drop_columns("index")
    assert rows.equals(pyarrow.table(whole).drop_columns("index").cast(rows.schema))

    assert run(*job.command, env=env, cwd=tmp_path) == f"{len(whole)} puzzles\n"
    for old, new, cause in [
        ('"seed": 1', '"seed": 2', "seed"),
        ("SHARDS = 12", "SHARDS = 13", "shard"),
        ("threads=1", "threads=1, max_rarity=35", "max_rarity"),
        ('"english:games"', '"english"', "dictionary_id"),
    ]:
        refused = attempt(sys.executable, "-c", smaller.replace(old, new), env=env, cwd=tmp_path)
        assert refused.returncode == 1
        assert re.search(f"was made with another .*{cause}", refused.stderr)
    assert shards() == made

    trial = tmp_path / "trial"
    trial.mkdir()
    few = smaller.replace("COUNT = None", "COUNT = 5")
    assert run(sys.executable, "-c", few, env=env, cwd=trial) == "60 puzzles\n"
    refused = attempt(*job.command, env=env, cwd=trial)
    assert refused.returncode == 1
    assert "was made with another count;" in refused.stderr
