"""The scripts that a user would write without us. They run in the peers' environment."""

import sys

import numpy as np


def load(path):
    from gensim.models import KeyedVectors

    return KeyedVectors.load_word2vec_format(path, binary=True)


def rotation(a, b):
    from scipy.linalg import orthogonal_procrustes

    shared = [word for word in a.index_to_key if word in b]
    left, right = (np.array([each.get_vector(w, norm=True) for w in shared]) for each in (a, b))
    return shared, left, right, orthogonal_procrustes(left, right)[0]


def nearest(units, top):
    blocks = (units[first : first + 1000] @ units.T for first in range(0, len(units), 1000))
    return np.vstack([np.argpartition(block, -top - 1)[:, -top - 1 :] for block in blocks])


match sys.argv[1:]:
    case ["group", path]:
        import pandas

        log = pandas.read_csv(path, dtype=str).dropna(subset=["CustomerID", "StockCode"])
        log = log.sort_values("InvoiceDate", kind="stable")
        print(*log.groupby("CustomerID")["StockCode"].agg(" ".join), sep="\n")
    case ["embed", path, lines, output]:
        vectors = load(path)
        with open(lines) as file:
            np.save(output, [vectors.get_mean_vector(line.split() or [""]) for line in file])
    case ["all", path]:
        vectors = load(path)
        for word in vectors.index_to_key:
            for other, score in vectors.most_similar(word):
                print(word, other, score, sep="\t")
    case ["faiss", path]:
        import faiss

        units = np.load(path)
        faiss.normalize_L2(units)
        index = faiss.IndexFlatIP(units.shape[1])
        index.add(units)
        index.search(units, 11)
    case ["next", path, lines]:
        from functools import cache
        from itertools import pairwise

        vectors = load(path)
        near = cache(lambda a: dict(vectors.most_similar(a)) if a in vectors else ())
        with open(lines) as file:
            print(np.mean([b in near(a) for line in file for a, b in pairwise(line.split())]))
    case ["align", source, target, output]:
        moved = load(source)
        moved.vectors = moved.vectors @ rotation(moved, load(target))[-1]
        moved.save_word2vec_format(output, binary=True)
    case ["compare", first, second]:
        shared, left, right, turn = rotation(load(first), load(second))
        cosines = (left @ turn * right).sum(axis=1)
        for word, cosine, a, b in zip(
            shared, cosines, nearest(left, 10), nearest(right, 10), strict=True
        ):
            print(word, cosine, (len({*a} & {*b}) - 1) / 10, sep="\t")
    case ["classes", path, count]:
        from scipy.cluster.vq import kmeans2

        vectors = load(path)
        _, classes = kmeans2(vectors.get_normed_vectors(), int(count), minit="points")
        print(*map("{} {}".format, vectors.index_to_key, classes, strict=True), sep="\n")
    case ["words", path]:
        print(*load(path).index_to_key, sep="\n")
    case ["normalize", path, output]:
        vectors = load(path)
        vectors.unit_normalize_all()
        vectors.save_word2vec_format(output, binary=True)
