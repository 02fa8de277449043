"""Word lists, and their graphs in NetworkX, which shares no code with rungs."""

import itertools
import random
from collections import defaultdict

import networkx

from . import DATA, ROOT

LISTS = ROOT / "crates/lists"


def read_words(name):
    return (DATA / name).read_text().split()


def built_in_entries(folder):
    """Each word of a built-in list, with its rarity and whether it is hidden."""
    lines = (LISTS / folder / "words.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines)
    return {word: (int(rarity), hidden == "1") for word, rarity, hidden, *_ in rows}


def labels(folder, name):
    lines = (LISTS / folder / name).read_text().splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def english_rarities():
    return {word: rarity for word, (rarity, _) in built_in_entries("english").items()}


def english_hidden():
    return set(labels("english", "hidden.txt"))


def everyday_words():
    return {word for word, level in english_rarities().items() if level <= 35} - english_hidden()


def games_entries():
    return built_in_entries("games")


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
