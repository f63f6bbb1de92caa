"""gensim behind our flags. It runs in the peers' environment."""

import sys

from gensim.models import KeyedVectors, Word2Vec


def train(arguments):
    flags = dict(zip(arguments[::2], arguments[1::2], strict=True))
    cbow = int(flags.get("-cbow", 1))
    model = Word2Vec(
        corpus_file=flags["-train"],
        sg=1 - cbow,
        alpha=float(flags.get("-alpha", 0.05 if cbow else 0.025)),
        ns_exponent=float(flags.get("-ns-exponent", 0.75)),
        hs=int(flags.get("-hs", 0)),
        negative=int(flags.get("-negative", 5)),
        vector_size=int(flags.get("-size", 100)),
        window=int(flags.get("-window", 5)),
        sample=float(flags.get("-sample", 1e-3)),
        epochs=int(flags.get("-iter", 5)),
        min_count=int(flags.get("-min-count", 5)),
        workers=int(flags["-threads"]),
    )
    if "-classes" not in flags:
        model.wv.save_word2vec_format(flags["-output"], binary=flags.get("-binary") == "1")
        return
    from scipy.cluster.vq import kmeans2  # gensim has no classes of its own

    _, classes = kmeans2(model.wv.get_normed_vectors(), int(flags["-classes"]), minit="points")
    with open(flags["-output"], "w") as file:
        file.writelines(f"{w} {c}\n" for w, c in zip(model.wv.index_to_key, classes, strict=True))


def load(path):
    return KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))


match sys.argv[1:]:
    case ["distance", path, word]:
        print(load(path).most_similar(word, topn=40))
    case ["convert", source, target]:
        load(source).save_word2vec_format(target, binary=target.endswith(".bin"))
    case arguments:
        train(arguments)
