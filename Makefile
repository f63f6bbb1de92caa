PYTHON ?= python3
BIN := .venv/bin
WHEELS := .venv/wheels
CORPUS ?= data/demo.txt
QUESTIONS ?= data/questions.txt
TEXT8_URL ?= https://mattmahoney.net/dc/text8.zip
QUESTIONS_URL ?= https://raw.githubusercontent.com/tmikolov/word2vec/master/questions-words.txt
DATA ?= ../shared
OUT ?= out
FUZZ_SECONDS ?= 600

COMPILED := $(wildcard csrc/* word2vec_cli/*/*.p[yx][xd] word2vec_cli/*/*/*.p[yx][xd]) setup.py
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
EXTRA := import sys, tomllib; \
	print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"][sys.argv[1]])

.PHONY: build demo text8 test lint format bench peers sanitize fuzz docs clean

build: .venv/built
	@$(BIN)/python -m compileall -q word2vec_cli

# A plain path entry starts faster than the import hook that is the default.
define INSTALL
$(PYTHON) -m venv .venv
mkdir -p $(WHEELS)
$(PIP) 'setuptools>=84' 'cython>=3.3'
@echo "Compiling, which takes about two minutes on two cores"
$(PIP) --no-build-isolation --config-settings editable_mode=compat --editable .
endef
RECOMPILE = $(BIN)/python setup.py --quiet build_ext --inplace >/dev/null

.venv/built: pyproject.toml $(COMPILED)
	$(if $(filter pyproject.toml,$?),$(INSTALL),$(RECOMPILE))
	@touch $@

# By name, since asking pip for `.[extra]` would compile everything again.
.venv/extra-%: pyproject.toml | .venv/built
	$(PIP) --find-links $(WHEELS) $$($(BIN)/python -c '$(EXTRA)' $* < pyproject.toml)
	@touch $@

.venv/extra-test .peers/installed: .venv/gensim

.venv/gensim: tests/build_gensim.sh | .venv/built
	$< $(BIN)/pip $(WHEELS)
	@touch $@

# Real text may lack the words that are asked for, which is exit status 1.
ASK = echo $(BIN)/word2vec $(1) && { $(BIN)/word2vec $(1) --format table || test $$? = 1; }

demo: build
	@mkdir -p $(OUT)
	$(BIN)/word2vec -train "$(CORPUS)" -tokenize 1 -output $(OUT)/demo.bin -binary 1
	@$(call ASK,distance $(OUT)/demo.bin france --top 5)
	@$(call ASK,analogy $(OUT)/demo.bin king - man + woman --top 3)

FETCH = mkdir -p $(OUT) && $(PYTHON) -c 'import sys, urllib.request as r; r.urlretrieve(*sys.argv[1:])'

$(OUT)/text8.zip:
	$(FETCH) $(TEXT8_URL) $@.part && mv $@.part $@

$(OUT)/questions-words.txt:
	$(FETCH) $(QUESTIONS_URL) $@.part && mv $@.part $@

text8: build $(OUT)/text8.zip $(OUT)/questions-words.txt
	$(BIN)/word2vec -train $(OUT)/text8.zip -output $(OUT)/text8.bin -binary 1 \
		-cbow 1 -size 200 -window 8 -negative 25 -hs 0 -sample 1e-4 -iter 15
	$(BIN)/word2vec accuracy $(OUT)/text8.bin 30000 --format table < $(OUT)/questions-words.txt

test: build .venv/extra-test
	$(BIN)/pytest -q --numprocesses auto

lint: .venv/extra-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(COMPILED)) tests/benchmarks/*.pyx
	$(BIN)/clang-format --dry-run --Werror csrc/*

format: .venv/extra-lint
	$(BIN)/ruff check --fix --quiet . || true
	$(BIN)/ruff format .
	$(BIN)/clang-format -i csrc/*

# The original programs install under our command's name, so they get their own environment.
peers: .peers/installed

.peers/installed:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet --disable-pip-version-check --find-links $(WHEELS) gensim word2vec
	@touch $@

.peers/scripts: .peers/installed
	.peers/bin/pip install --quiet --disable-pip-version-check faiss-cpu pandas
	@touch $@

bench: build .peers/scripts .venv/extra-test
	cd tests && "$(abspath $(BIN))/python" -m benchmarks --corpus "$(abspath $(CORPUS))" \
		--questions "$(abspath $(QUESTIONS))" --data "$(abspath $(DATA))" --out "$(abspath $(OUT))" \
		$(addprefix --pairs ,$(abspath $(PAIRS))) $(addprefix --raw ,$(abspath $(RAW))) $(SUITES)

sanitize: build .venv/extra-test
	tests/fuzz/sanitized.sh -m pytest -q --numprocesses auto

fuzz: build .venv/extra-fuzz
	tests/fuzz/sanitized.sh tests/fuzz/run.py $(FUZZ_SECONDS) $(TARGETS)

docs: build
	$(BIN)/python tests/command_reference.py > docs/commands.md

clean:
	rm -rf .venv .peers build dist *.egg-info
	find word2vec_cli -name '*.so' -delete
