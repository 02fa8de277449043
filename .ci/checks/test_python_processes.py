"""A game under threads, signals, forks and pickles. Each check has an interpreter of its own."""

import sys
import textwrap

import pytest

from harness.process import run

PRELUDE = """
import multiprocessing, os, pickle, signal, sys, threading
from pathlib import Path
import rungs

def count_for_hours(game):
    game.count(insert_delete=True, anagram=True, common_rarity="any")
"""


@pytest.fixture(params=["in process", "on a server"])
def script(request, tmp_path):
    is_remote = request.param == "on a server"
    env = {"RUNGS_SERVER": request.getfixturevalue("server").address} if is_remote else {}

    def output_of(text):
        (tmp_path / "script.py").write_text(PRELUDE + textwrap.dedent(text))
        return run(sys.executable, "script.py", cwd=tmp_path, env=env, timeout=300).splitlines()

    return output_of


def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c(script):
    assert script("""
        game, calling = rungs.Game(), threading.Event()
        # Now the other thread runs only when the call gives up the GIL.
        sys.setswitchinterval(1000)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            calling.wait()
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            calling.set()
            count_for_hours(game)
        except KeyboardInterrupt:
            print("stopped", game.solve("cold", "warm").steps)
    """) == ["stopped 4"]


def test_a_signal_handler_may_make_a_call_and_ends_endless_input(script):
    assert script("""
        import itertools
        game = rungs.Game()
        def handle(*_):
            raise LookupError(game.solve("cold", "warm").steps)
        signal.signal(signal.SIGALRM, handle)
        endless = itertools.repeat(("cold", "cord"))
        for call in lambda: count_for_hours(game), lambda: game.solve_many(endless):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.2)
                call()
            except LookupError as error:
                print(error)
    """) == ["4", "4"]


def test_threads_share_a_game(script):
    assert script("""
        from concurrent.futures import ThreadPoolExecutor
        def make(game, seed):
            return game.generate(50, seed=seed, word_length=3)["ladder"]
        shared, own = rungs.Game(), rungs.Game()
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(make, [shared] * 8, range(8)))
        print(together == [make(own, seed) for seed in range(8)])
    """) == ["True"]


def test_a_game_works_on_both_sides_of_a_fork_even_during_a_call(script):
    assert script("""
        unused = rungs.Game()
        expected = list(unused.generate(300, word_length=3))
        def is_right():
            return list(game.generate(300, word_length=3)) == expected
        for is_busy in False, True:
            game = rungs.Game()
            if is_busy:
                # This thread goes on only once the other is in its call, building graphs.
                sys.setswitchinterval(1000)
                threading.Thread(target=game.count, daemon=True).start()
            if (child := os.fork()) == 0:
                del unused
                os._exit(0 if is_right() else 1)
            print(os.waitpid(child, 0)[1], is_right(), unused.solve("cold", "warm").steps)
    """) == ["0 True 4", "0 True 4"]


def test_a_pickle_needs_none_of_the_games_files(script):
    assert script("""
        def play(game):
            return game.solve("HÔT", "cog"), game.generate(None).to_dict(), game.dictionary_id
        if __name__ == "__main__":
            words, banned = Path("words.txt"), Path("banned.txt")
            words.write_text("hot dot dog lot log cog cogs dogs".replace(" ", "\\n"))
            banned.write_text("dot")
            game = rungs.Game(
                words=words, banned_words=banned, hidden=["log"], rarities_from="english:games",
                fold=iter(["accents"]), insert_delete=True,
            )
            words.unlink(), banned.unlink()
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                there = pool.apply(play, [game])
            print(there == play(game), *there[0].ladder)
            built_in = pickle.dumps(rungs.Game("english:games"))
            print(len(built_in) < 1000, pickle.loads(built_in).solve("grey", "gray").steps)
    """) == ["True hot lot log cog", "True 1"]
