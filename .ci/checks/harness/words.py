"""Word lists, and their graphs in NetworkX, which shares no code with rungs."""

import itertools
import random
from collections import defaultdict

import networkx

from . import DATA, ROOT

ENGLISH = ROOT / "src/dictionary/english"


def read_words(name):
    return (DATA / name).read_text().split()


def english_rarities():
    rows = map(str.split, (ENGLISH / "words.tsv").read_text().splitlines())
    return {word: int(level) for word, level in rows}


def english_hidden():
    lines = (ENGLISH / "hidden.txt").read_text().splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def everyday_words():
    return {word for word, level in english_rarities().items() if level <= 35} - english_hidden()


def games_entries():
    """Each word of `english:games`, with its rarity and whether it is hidden."""
    rows = map(str.split, (ENGLISH.parent / "games/words.tsv").read_text().splitlines())
    return {word: (int(rarity), hidden == "1") for word, rarity, hidden in rows}


def word_graph(words):
    graph = networkx.Graph()
    buckets = defaultdict(list)
    for word in words:
        graph.add_node(word)
        for at in range(len(word)):
            buckets[word[:at], word[at + 1 :]].append(word)
    for bucket in buckets.values():
        graph.add_edges_from(itertools.combinations(bucket, 2))
    return graph


def shortest_ladders(graph, begin, end):
    if not networkx.has_path(graph, begin, end):
        return []
    return sorted(networkx.all_shortest_paths(graph, begin, end))


def shortest_length(graph, begin, end):
    try:
        return len(networkx.bidirectional_shortest_path(graph, begin, end))
    except networkx.NetworkXNoPath:
        return 0


def random_pairs(words, count, seed=0):
    chooser = random.Random(seed)
    return list(zip(chooser.choices(words, k=count), chooser.choices(words, k=count), strict=True))
