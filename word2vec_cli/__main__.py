from word2vec_cli.cli.main import word2vec

word2vec()
