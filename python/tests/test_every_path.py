"""Every result of the package agrees with NetworkX, wherever its input and output are cut.

`RUNGS_PIECE_SIZE` caps every size at which they are cut. A process reads it once, so each size
runs this file as a program.
"""

import itertools
import os
import random
import sys
from collections import UserDict
from pathlib import Path

import networkx
import polars
import pyarrow
import pytest
import rungs

from harness.process import run
from harness.server import Server
from harness.words import shortest_ladders, word_graph

MOST = 3
COMMON = 2
OUTPUTS = {
    "length": {},
    "count": {},
    "first": {},
    "commonest": {},
    "all": {"max_ladders": MOST},
    "common": {"max_ladders": MOST, "common_rarity": COMMON},
    "levels": {},
    "range": {"max_ladders": MOST, "steps": (2, 4)},
    "least-rarity": {"step_cost": 1},
    "least-letter-distance": {},
}


class Oracle:
    def __init__(self, rarities):
        self.rarities, self.graph = rarities, word_graph(rarities)

    def commonest(self, ladders):
        return min(ladders, key=lambda ladder: sum(map(self.rarities.get, ladder)), default=[])

    def common_ladders(self, begin, end):
        common = [word for word, rarity in self.rarities.items() if rarity <= COMMON]
        return shortest_ladders(self.graph.subgraph([begin, end, *common]), begin, end)

    def cheapest(self, begin, end, cost):
        if not networkx.has_path(self.graph, begin, end):
            return {"ladder": [], "cost": None}
        ladders = networkx.all_shortest_paths(self.graph, begin, end, lambda a, b, _: cost(a, b))
        ladder = min(ladders, key=by_length)
        return {"ladder": ladder, "cost": sum(itertools.starmap(cost, itertools.pairwise(ladder)))}

    def answer(self, begin, end, output):
        ladders = shortest_ladders(self.graph, begin, end)
        length = len(ladders[0]) if ladders else 0
        row = {"begin": begin, "end": end, "outcome": "found" if ladders else "no_ladder"}
        row |= {"length": length, "steps": length - 1 if ladders else None}
        match output:
            case "count":
                row["ladder_count"] = len(ladders)
            case "first":
                row["ladder"] = min(ladders, default=[])
            case "commonest":
                row["ladder"] = self.commonest(ladders)
            case "all" | "common":
                ladders = ladders if output == "all" else self.common_ladders(begin, end)
                row |= {"ladder_count": len(ladders)} | listing(ladders)
            case "levels":
                levels = [sorted(set(words)) for words in zip(*ladders, strict=True)]
                row |= {"ladder_count": len(ladders), "levels": levels}
            case "range":
                ladders = networkx.all_simple_paths(self.graph, begin, end, cutoff=4)
                row |= listing(sorted((way for way in ladders if len(way) > 2), key=by_length))
            case "least-rarity":
                row |= self.cheapest(begin, end, lambda _, word: 1 + self.rarities[word])
            case "least-letter-distance":
                row |= self.cheapest(begin, end, letter_distance)
        return row

    def rating(self, begin, end):
        ladders = shortest_ladders(self.graph, begin, end)
        common = self.common_ladders(begin, end)
        at_par = [ladder for ladder in common if ladder in ladders]
        return {
            "begin": begin,
            "end": end,
            "steps": len(ladders[0]) - 1 if ladders else None,
            "ladder_count": len(ladders) or None,
            "common_ladder_count": len(at_par) if ladders else None,
            "ladder": self.commonest(at_par or ladders),
            "answer": self.commonest(common),
        }

    def review(self, begin, end, words):
        """For a sound attempt at a pair that has a ladder."""
        way = self.commonest(shortest_ladders(self.graph, words[-1], end))
        return {
            "begin": begin,
            "end": end,
            "words": words,
            "verdict": "solved" if words[-1] == end else "unfinished",
            "steps_taken": len(words) - 1,
            "steps_left": len(way) - 1,
            "hint": way[1] if way[1:] else None,
        }


def by_length(ladder):
    return len(ladder), ladder


def listing(ladders):
    return {"truncated": len(ladders) > MOST, "ladders": ladders[:MOST]}


def letter_distance(first, second):
    return sum(abs(ord(a) - ord(b)) for a, b in zip(first, second, strict=True))


def assert_table(table, rows, first=0):
    """Compares the columns that `rows` have, as lists, as rows and as Arrow."""
    rows = [{"index": index} | row for index, row in enumerate(rows, first)]
    for name in rows[0]:
        assert table[name] == [row[name] for row in rows], name
    for given in list(table), pyarrow.table(table).to_pylist():
        assert [{name: row[name] for name in rows[0]} for row in given] == rows


def assert_batches(call, given, rows, **keywords):
    for size in 1, 7, len(rows), 1000:
        tables = call(given, batch_size=size, **keywords)
        for first, table in zip(range(0, len(rows), size), tables, strict=True):
            assert_table(table, rows[first : first + size], first)


def assert_game(game, oracle, pairs):
    columns = {"begin": [pair[0] for pair in pairs], "end": [pair[1] for pair in pairs]}
    frame, file = pyarrow.table(columns), Path("pairs.csv")
    file.write_text("begin,end\n" + "".join(f"{begin},{end}\n" for begin, end in pairs), "utf-8")
    chunks = frame.to_batches(4)
    forms = [pairs, frame, UserDict(columns), file, chunks, pyarrow.Table.from_batches(chunks)]
    forms += [polars.LazyFrame(columns)]
    for output, keywords in OUTPUTS.items():
        rows = [oracle.answer(*pair, output) for pair in pairs]
        for given in forms if output == "all" else forms[:2]:
            assert_table(game.solve_many(given, output=output, **keywords), rows)
            assert_batches(game.solve_batches, given, rows, output=output, **keywords)
        for pair, row in zip(pairs, rows, strict=True):
            assert vars(game.solve(*pair, output=output, **keywords)) == {"index": 0} | row

    ratings = [oracle.rating(*pair) for pair in pairs]
    assert_table(game.rate_many(pairs, common_rarity=COMMON), ratings)

    ladders = [rating["ladder"] for rating in ratings if rating["ladder"]]
    assert len(ladders) > len(pairs) / 2
    attempts = [(way[0], way[-1], way[: 1 + at % 5]) for at, way in enumerate(ladders)]
    assert_table(game.check_many(attempts), [oracle.review(*attempt) for attempt in attempts])

    # The seed chooses the order and each pair's direction. The Rust tests hold those.
    filters = {"common_rarity": COMMON, "endpoint_rarity": 0}
    puzzles = game.generate(None, **filters)
    made = list(zip(puzzles["begin"], puzzles["end"], strict=True))
    rows = [oracle.rating(*pair) for pair in made]
    rows = [{name: row[name] for name in row if name != "answer"} for row in rows]
    assert_table(puzzles, rows)
    for count in None, len(rows) - 1:
        assert_batches(game.generate_batches, count, rows[:count], **filters)
    ends = sorted(word for word, rarity in oracle.rarities.items() if rarity == 0)
    rated = {pair: oracle.rating(*pair) for pair in itertools.combinations(ends, 2)}
    fit = [pair for pair, row in rated.items() if row["common_ladder_count"] and row["steps"] > 1]
    assert sorted(tuple(sorted(pair)) for pair in made) == fit != []


def main(seed, address):
    chooser = random.Random(seed)
    words = chooser.sample(["".join(word) for word in itertools.product("aé語𐐨z", repeat=3)], 45)
    rarities = {word: at % 4 for at, word in enumerate([*words, "qqq"])}
    pairs = [tuple(chooser.sample(words, 2)) for _ in range(30)]
    pairs[7], pairs[8] = (words[0], "qqq"), (words[0], words[0])
    for where in "", address:
        assert_game(rungs.Game(words=rarities, server=where), Oracle(rarities), pairs)


@pytest.mark.parametrize("size", ["1", "3", "17", "61", None])
def test_results_agree_with_networkx_wherever_they_are_cut(tmp_path, size):
    env = {"PYTHONPATH": os.pathsep.join(sys.path)} | ({"RUNGS_PIECE_SIZE": size} if size else {})
    with Server(tmp_path, env=env) as server:
        run(sys.executable, __file__, size or 0, server.address, env=env, cwd=tmp_path)


@pytest.mark.parametrize("keywords", [{"output": "first"}, {"output": "range", "steps": (1, 64)}])
def test_many_long_ladders_stay_with_their_pairs(server, keywords):
    """One job's ladders fill several buffers of the usual size."""
    chain = ["𐐨" * at + "語" * (60 - at) for at in range(61)]
    ladders = [chain[at % 7 : 61 - at % 11] for at in range(300)]
    rows = [{"ladders": [way]} if "steps" in keywords else {"ladder": way} for way in ladders]
    for where in "", server.address:
        game = rungs.Game(words=chain, server=where)
        assert_table(game.solve_many([(way[0], way[-1]) for way in ladders], **keywords), rows)


def test_a_level_of_over_1_mib_comes_whole(server):
    words = ["".join(letters) + "𐐨" * 49 for letters in itertools.product("ab", repeat=15)]
    levels = [[word for word in words if word.count("b") == steps] for steps in range(16)]
    assert len(" ".join(levels[7]).encode()) > 1 << 20
    for where in "", server.address:
        game = rungs.Game(words=words, server=where)
        table = game.solve_many([(words[0], words[-1]), (words[0], words[0])], output="levels")
        assert_table(table, [{"levels": levels}, {"levels": levels[:1]}])


def test_line_feeds_and_empty_words_mean_the_same_on_a_server(server):
    cases = {("", ""): 0, ("hot\n", "\ndot"): 2, ("h\nt", "dot"): 0, ("hot", ""): 0}
    for where in "", server.address:
        game = rungs.Game(words=["hot", "dot"], server=where)
        assert game.solve_many(list(cases))["length"] == list(cases.values())
        assert {pair: game.solve(*pair).length for pair in cases} == cases


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
