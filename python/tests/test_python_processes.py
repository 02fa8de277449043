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


def output_of(text, folder, env=None):
    (folder / "script.py").write_text(PRELUDE + textwrap.dedent(text))
    return run(sys.executable, "script.py", cwd=folder, env=env, timeout=300).splitlines()


@pytest.fixture(params=["in process", "on a server"])
def script(request, tmp_path):
    is_remote = request.param == "on a server"
    env = {"RUNGS_SERVER": request.getfixturevalue("server").address} if is_remote else {}
    return lambda text: output_of(text, tmp_path, env)


@pytest.mark.parametrize(
    "call",
    [
        "count_for_hours(game)",
        "next(game.generate_batches(1, ladder_count=(2**40, None), insert_delete=True))",
        "next(game.solve_batches([('cold', 'warm')], output='range', steps=60, max_ladders=10**9))",
    ],
)
def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c(script, call):
    assert script(f"""
        game, calling = rungs.Game("english"), threading.Event()
        # Now the other thread runs only when the call gives up the GIL.
        sys.setswitchinterval(1000)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            calling.wait()
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            calling.set()
            {call}
        except KeyboardInterrupt:
            print("stopped", game.solve("cold", "warm").steps)
    """) == ["stopped 4"]


def test_a_signal_handler_may_make_a_call_and_ends_endless_input(script):
    assert script("""
        import itertools
        game = rungs.Game("english")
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
        shared, own = rungs.Game("english"), rungs.Game("english", threads=1)
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(make, [shared] * 8, range(8)))
        print(together == [make(own, seed) for seed in range(8)])
    """) == ["True"]


def test_a_signal_handler_may_need_the_graph_that_is_being_built(script):
    assert script("""
        game, steps = rungs.Game("english", insert_delete=True, threads=1), []
        def handle(*_):
            steps.append(game.solve("cold", "scolds").steps)
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        handle()
        print(*steps)
    """) == ["2 2"]


@pytest.mark.parametrize(
    "call",
    [
        "rungs.Game(words=pipe)",
        "game.solve('cold', 'warm', banned_words=pipe)",
        "game.solve_many(pipe)",
        "game.schedule('2027-01-01', 1, keep=pipe)",
    ],
)
def test_ctrl_c_ends_the_wait_for_a_file(tmp_path, call):
    text = f"""
        game, pipe = rungs.Game(words=["cold"]), Path("pipe")
        os.mkfifo(pipe)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            # This returns once the call has opened the pipe, which is then never closed.
            os.write(os.open(pipe, os.O_WRONLY), b"cold")
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped")
    """
    assert output_of(text, tmp_path) == ["stopped"]


def test_ctrl_c_ends_the_wait_while_a_large_list_is_sorted(tmp_path):
    text = """
        import time
        def words(interrupts):
            global started
            yield from (f"{number * 7919 % 1000003:x}" for number in range(1_000_000))
            started = time.monotonic()
            signal.setitimer(signal.ITIMER_REAL, 0.02 if interrupts else 0)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        rungs.Game(words=words(False))
        whole = time.monotonic() - started
        try:
            rungs.Game(words=words(True))
        except KeyboardInterrupt:
            print(time.monotonic() - started < whole / 2)
    """
    assert output_of(text, tmp_path) == ["True"]


LAZY_STREAMS = {
    "csv": "pyarrow.csv.open_csv(io.BytesIO(text), pyarrow.csv.ReadOptions(block_size=999))",
    "scanner": "pyarrow.dataset.Scanner.from_batches(iter(batches), schema=table.schema)",
    "polars": "polars.from_arrow(table).lazy().map_batches(lambda part: part).collect_batches()",
    "duckdb": "duckdb.from_arrow(pyarrow.RecordBatchReader.from_batches(table.schema, iter(batches)))",
}


@pytest.mark.parametrize("name", LAZY_STREAMS)
def test_a_lazy_stream_may_need_the_gil(tmp_path, name):
    text = f"""
        import io, duckdb, polars, pyarrow.csv, pyarrow.dataset
        text = b"begin,end\\n" + b"cold,cord\\n" * 5000
        table = pyarrow.csv.read_csv(io.BytesIO(text))
        batches, game = table.to_batches(100), rungs.Game(words=["cord"])
        def stream():
            return {LAZY_STREAMS[name]}
        class Bare:
            def __arrow_c_stream__(self, requested_schema=None):
                return getattr(source := stream(), "to_reader", lambda: source)().__arrow_c_stream__()
        for rows in stream, Bare:
            print(sum(game.solve_many(rows())["steps"]))
            try:
                game.solve_many(rows(), end_column="absent")
            except ValueError:
                print("dropped unread")
        # Even with no rungs, pyarrow can hang at exit while a dropped scanner still reads ahead.
        sys.stdout.flush()
        os._exit(0)
    """
    assert output_of(text, tmp_path) == ["5000", "dropped unread"] * 2


def test_frames_need_no_pyarrow(tmp_path):
    text = """
        sys.modules["pyarrow"] = None
        import pandas, polars
        game, columns = rungs.Game(words=["cord"]), {"begin": ["cold"], "end": ["cord"]}
        for frame in pandas.DataFrame(columns), polars.DataFrame(columns):
            print(game.solve_many(frame)["steps"], game.solve_many(frame["end"], end="cord")["steps"])
    """
    assert output_of(text, tmp_path) == ["[1] [0]"] * 2


def test_a_child_repeats_the_call_that_its_parent_was_in_at_the_fork(script):
    assert (
        script("""
        import time
        def make(game):
            return list(game.generate(1))
        def keep_making():
            while True:
                make(game)
        unused, game = rungs.Game("english", threads=1), rungs.Game("english")
        expected = make(unused)
        # The first fork is of an idle game, and the second is during the build of its graphs.
        for fork in range(6):
            if fork == 1:
                game = rungs.Game("english", threads=2)
                threading.Thread(target=keep_making, daemon=True).start()
            time.sleep(0.05)
            if (child := os.fork()) == 0:
                signal.alarm(100)
                del unused
                os._exit(0 if make(game) == expected else 1)
            print(os.waitpid(child, 0)[1], make(game) == expected, unused.solve("cold", "warm").steps)
    """)
        == ["0 True 4"] * 6
    )


def test_both_sides_of_a_fork_finish_or_drop_half_read_batches(script):
    assert (
        script("""
        game, file = rungs.Game("english", threads=2), Path("pairs.txt")
        options = {"word_length": 3, "steps": (2, 4), "balance": "steps", "skip": 5}
        puzzles = game.generate(3000, **options)
        pairs = list(zip(puzzles["begin"], puzzles["end"]))
        file.write_text("".join(f"{begin} {end}\\n" for begin, end in pairs))
        for start, whole in [
            (lambda: game.generate_batches(3000, batch_size=70, **options), puzzles),
            (lambda: game.solve_batches(file, batch_size=70), game.solve_many(pairs)),
            (lambda: game.solve_batches(iter(pairs), batch_size=70), game.solve_many(pairs)),
        ]:
            batches, dropped = start(), start()
            first, _ = next(batches), next(dropped)
            if (child := os.fork()) == 0:
                signal.alarm(200)
            del dropped
            is_whole = [row for table in [first, *batches] for row in table] == list(whole)
            if child == 0:
                os._exit(0 if is_whole else 1)
            print(os.waitpid(child, 0)[1], is_whole)
    """)
        == ["0 True"] * 3
    )


def test_batches_that_are_closed_dropped_or_failed_leave_no_thread(tmp_path):
    text = """
        import time
        def threads():
            return len(os.listdir("/proc/self/task"))
        game, file = rungs.Game("english", threads=3), Path("pairs.txt")
        file.write_text("cold warm\\n" * 1000)
        for start in game.generate_batches, lambda _, **size: game.solve_batches(file, **size):
            for end in "batches.close()", "del batches", "batches.throw(LookupError)":
                batches = start(None, batch_size=100)
                next(batches)
                working = threads()
                try:
                    exec(end)
                except LookupError:
                    pass
                while threads() > 1:
                    time.sleep(0.01)
                print(working > 1)
        # The process must also end with one half read.
        next(batches := game.generate_batches(None, batch_size=1))
    """
    assert output_of(text, tmp_path) == ["True"] * 6


def test_a_fork_finds_no_value_half_set_up(tmp_path):
    text = """
        def use_everything():
            game = rungs.Game(words={"cold": 1, "cord": 2, "card": 3}, threads=1)
            yield game.solve("cold", "card").ladder, game.solve("cold", "card", output="all").ladders
            yield list(game.solve_many([{"begin": "cold", "end": "card", "word_list": ["card"]}]))
            yield game.check("cold cord").verdict, game.generate(1).to_dict(), game.count()[0]
            yield pickle.loads(pickle.dumps(game.schedule("2027-01-01", 1, steps=range(1, 3))))
            for bad in lambda: game.solve(1, "a"), lambda: game.generate(1, seed=-1, unique=1):
                try:
                    bad()
                except (TypeError, ValueError) as error:
                    yield str(error)
        # The main thread now runs, and forks, each time that the other gives up the GIL.
        sys.setswitchinterval(1000)
        (thread := threading.Thread(target=list, args=[use_everything()])).start()
        children = []
        while thread.is_alive() and len(children) < 200:
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(len(list(use_everything())))
            children.append(child)
            # Holding the GIL for a while lets the other thread reach its next wait for it.
            sum(range(100_000))
            thread.join(1e-6)
        print({os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children})
    """
    assert output_of(text, tmp_path) == ["{6}"]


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
