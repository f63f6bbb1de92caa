"""How an epoch is cut up: into chunks of text, which workers take a turn at a time."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from word2vec_cli.training.data.training_data import TrainingData

FINAL_RATE = 1e-4
# Short chunks mix the text well. Long ones read a corpus that is larger than memory faster.
CHUNKS_WANTED = 1 << 16
CHUNK_TOKENS = (64, 1 << 13)
# A turn is as long as workers can go without hearing from each other.
MAX_TURN_TOKENS = 1 << 16
MAX_COPIED_TURN_TOKENS = 1 << 19  # if it copies every row, a long turn copies fewer for each token
MAX_ROUND_TOKENS = 1 << 21
ROUNDS_PER_WORKER = 300
ROUNDS = (600, 4800)  # in a run: the fewest, and enough for any number of workers
# Workers drift apart fastest while the vectors first take shape. Once the rate is below this share
# of its start, deterministic turns can be so many times as long.
LATE_RATE, LATE_TURNS = 0.8, 4
MAX_TURN_WORK = 2e9  # multiply-adds, so that Ctrl-C is heard whatever the flags


class Epoch(NamedTuple):
    """Place p of an epoch is chunk (offset + p * stride) mod chunks."""

    key: int  # all of the epoch's random numbers derive from it
    offset: int
    stride: int
    first_rate: float
    last_rate: float
    frozen: bool  # whether old words' input vectors stay as they are

    def rate_at(self, progress: float) -> float:
        return self.first_rate + (self.last_rate - self.first_rate) * progress


@dataclass(frozen=True)
class Schedule:
    chunk_tokens: int
    chunks: int
    turn_chunks: int
    workers: int
    late_turns: int = 1  # that are taken as one, with no merge between, at rates below `late_rate`
    late_rate: float = 0

    @classmethod
    def of(cls, data: TrainingData, threads: int, ranks: int = 1) -> Schedule:
        """With many workers and little text, turns shrink and then workers are left out:
        merged rows learn too little unless the rounds are many."""
        settings, copy_all = data.settings, data.settings.deterministic
        workers = 1 if settings.softmax else (copy_all and settings.threads) or threads
        affordable = max(1, int(MAX_TURN_WORK / data.work_per_token))
        shortest, longest = CHUNK_TOKENS
        chunk_tokens = min(max(data.tokens // CHUNKS_WANTED, shortest), longest, affordable)
        run = data.tokens * settings.iter

        def turn_tokens(workers: int) -> int:
            apart = workers if copy_all else ranks  # those that share no row during a round
            rounds = min(max(ROUNDS_PER_WORKER * apart, ROUNDS[0]), ROUNDS[1])
            return min(run // rounds, MAX_ROUND_TOKENS) // (workers * ranks)

        while workers > 1 and turn_tokens(workers) < chunk_tokens:
            workers -= 1
        copying = copy_all and workers > 1
        longest_turn = MAX_COPIED_TURN_TOKENS if copying else MAX_TURN_TOKENS
        most_chunks = max(1, min(longest_turn, affordable) // chunk_tokens)
        turn_chunks = min(max(1, turn_tokens(workers) // chunk_tokens), most_chunks)
        late_chunks = min(most_chunks, MAX_ROUND_TOKENS // (workers * chunk_tokens))
        late_turns = min(max(1, late_chunks // turn_chunks), LATE_TURNS if copying else 1)
        chunks, late_rate = -(-len(data.ids) // chunk_tokens), LATE_RATE * settings.alpha
        return cls(chunk_tokens, chunks, turn_chunks, workers, late_turns, late_rate)

    @property
    def turn_tokens(self) -> int:
        return self.turn_chunks * self.chunk_tokens

    def turn_chunks_at(self, rate: float) -> int:
        return self.turn_chunks * (self.late_turns if rate < self.late_rate else 1)

    def epoch(self, seed: list[int], rates: tuple[float, float], frozen: bool) -> Epoch:
        key, offset = map(int, np.random.SeedSequence(seed).generate_state(2, np.uint64))
        # Golden-ratio steps spread any run of places evenly over the text, with no list to store.
        stride = round(self.chunks * (math.sqrt(5) - 1) / 2)
        while math.gcd(stride, max(self.chunks, 1)) != 1:
            stride += 1
        return Epoch(key, offset % max(self.chunks, 1), stride, *rates, frozen)


def rate_at(alpha: float, progress: float) -> float:
    """The rate falls linearly as progress goes from 0 to 1."""
    return alpha * (1 - progress * (1 - FINAL_RATE))
