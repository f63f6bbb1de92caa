"""One training thread: it turns windows into plans, and hands each plan to a kernel."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from word2vec_cli.core._kernels cimport (
    W2V_BATCH_SCORES,
    W2V_TILE_INPUTS,
    W2V_TILE_OUTPUTS,
    w2v_step,
)
from word2vec_cli.core._memory cimport Arena
from word2vec_cli.core._random cimport random_bits
from word2vec_cli.training.steps._noise cimport Noise
from word2vec_cli.training.steps._paths cimport COLD_NODES, Paths
from word2vec_cli.training.steps._plan cimport Plan
from word2vec_cli.training.steps._rows cimport Rows
from word2vec_cli.training.data._tables cimport MAX_PATH
from word2vec_cli.training.data._windows cimport Epoch, Window, Windows, repeats_among


cdef extern from * nogil:
    """
    #define take_next(counter, count) __atomic_fetch_add(counter, count, __ATOMIC_RELAXED)
    """
    int64_t take_next(int64_t* counter, int64_t count)


cdef enum:
    LOOK_AHEAD = 6  # windows


@cython.final
cdef class Worker:
    cdef readonly Rows rows
    cdef double loss
    cdef int64_t predictions
    cdef public object observer  # if set, it is shown each plan before the kernel runs it
    cdef public object pause  # if set, it is called before and after each free-running merge

    cdef Windows windows
    cdef Plan plan
    cdef Noise noise
    cdef Paths paths
    cdef Arena arena
    cdef int32_t streams, batch_tiles, noise_tile, tile_inputs
    cdef bint cbow, hs, negative, observed
    cdef int64_t turn_chunks
    cdef float** targets  # by window: its centre's output row
    cdef float** batch_targets
    cdef float** frozen_sinks
    cdef float* spare_row

    def __init__(self, data, schedule, Rows rows, batching):
        settings = data.settings
        self.cbow, self.hs, self.negative = settings.cbow, settings.hs, settings.negative > 0
        self.streams, self.batch_tiles = batching.streams, batching.batch_tiles
        self.noise_tile, self.turn_chunks = batching.noise_tile, schedule.turn_chunks

        centre_rows = 2 + settings.negative + (MAX_PATH + COLD_NODES) * settings.hs
        self.rows, self.windows = rows, Windows(data, schedule)
        self.plan = Plan(data, self.windows.capacity, self.streams, centre_rows)
        self.noise = Noise(data, batching, rows, self.plan)
        self.paths = Paths(data, self.windows.capacity, rows, self.plan)
        self.arena = Arena()
        self.targets = <float**>self.arena.take(self.windows.capacity * sizeof(float*))
        self.batch_targets = <float**>self.arena.take(self.streams * sizeof(float*))
        self.frozen_sinks = <float**>self.arena.take(self.windows.capacity * sizeof(float*))
        self.spare_row = <float*>self.arena.take(rows.stride * sizeof(float))

    def run_hogwild(self, epoch, int64_t[::1] next_place, int64_t end):
        """Takes turns from a counter that all workers share, and merges after each."""
        cdef Epoch settings = epoch._asdict()
        cdef int64_t first
        with nogil:
            while True:
                first = take_next(&next_place[0], self.turn_chunks)
                if first >= end:
                    break
                self.train_turn(&settings, first, min(first + self.turn_chunks, end))
                self.let_others_run()
                self.rows.publish(0)
                self.rows.weigh(0, self.plan.work.rate)
                self.rows.merge(0)
                self.let_others_run()

    cdef int let_others_run(self) except -1 nogil:
        if self.pause is not None:
            with gil:
                self.pause()
        return 0

    def run_turn(self, epoch, int64_t first, int64_t end):
        """Trains one turn, and leaves the merge to the caller."""
        cdef Epoch settings = epoch._asdict()
        with nogil:
            self.train_turn(&settings, first, end)

    def take_loss(self):
        taken, self.loss, self.predictions = (self.loss, self.predictions), 0, 0
        return taken

    cdef int train_turn(self, const Epoch* epoch, int64_t first, int64_t end) except -1 nogil:
        cdef int64_t chunks
        self.observed = self.observer is not None
        self.rows.begin_turn()
        self.noise.restart(random_bits(~epoch.key, first))
        self.plan.work.key = self.noise.key
        while first < end:
            chunks = min(self.windows.chunks_at_once, end - first)
            self.windows.load(epoch, first, first + chunks)
            self.place_inputs(epoch.frozen)
            if self.negative:
                self.place_targets()
            if self.hs:
                self.paths.find(self.windows.centre_words, self.windows.count)
            self.train_loaded(epoch, first, chunks)
            first += chunks
        self.rows.end_turn()
        return 0

    cdef void place_inputs(self, bint frozen) noexcept nogil:
        cdef const uint32_t* words = self.windows.words
        cdef float** rows = self.plan.work.text.rows
        cdef int32_t i
        self.rows.expect(&self.rows.inputs, words, self.windows.word_count)
        self.rows.use(&self.rows.inputs, words, self.windows.word_count, 1, rows)
        self.plan.work.text.sinks = self.frozen_sinks if frozen else rows
        for i in range(self.windows.word_count if frozen else 0):
            self.frozen_sinks[i] = self.spare_row if self.rows.is_old[words[i]] else rows[i]
        if not self.cbow:
            self.plan.work.hidden = self.plan.work.text

    cdef void place_targets(self) noexcept nogil:
        cdef const uint32_t* words = self.windows.centre_words
        self.rows.expect(&self.rows.outputs, words, self.windows.count)
        self.rows.use(&self.rows.outputs, words, self.windows.count, 1, self.targets)

    cdef int train_loaded(self, const Epoch* epoch, int64_t place, int64_t chunks) except -1 nogil:
        """Cuts the loaded windows into streams, and goes through those side by side."""
        cdef int32_t length = (self.windows.count + self.streams - 1) // self.streams, at
        self.plan.work.rate = self.windows.rate(epoch, place)
        if not self.cbow:
            self.tile_inputs = self.safe_tile_inputs()
        for at in range(length):
            if self.cbow:
                self.add_cbow_batch(at, length)
            else:
                self.add_skip_grams(at)
            if self.plan.is_full():
                self.run_plan()
                self.plan.work.rate = self.windows.rate(
                    epoch, place + chunks * (at + 1.0) / length
                )
        return self.run_plan()

    cdef int32_t safe_tile_inputs(self) noexcept nogil:
        """A tile's inputs all correct one stale error, and a word that repeats does so with the
        same row. Past rate * inputs * repeats = 1, that overshoots until training diverges."""
        cdef float repeats = repeats_among(self.windows.words, self.windows.word_count)
        return <int32_t>min(max(1 / (self.plan.work.rate * repeats), 1), W2V_TILE_INPUTS)

    cdef inline void add_cbow_batch(self, int32_t at, int32_t apart) noexcept nogil:
        """A centre from each stream: their means predict their own words, and share negatives."""
        cdef int32_t members = 0, first
        cdef uint64_t labels
        cdef Window window
        while at < self.windows.count:
            window, first, labels = self.windows.windows[at], self.plan.output_count, 0
            self.look_ahead(at)
            if self.negative:
                self.batch_targets[members], labels = self.list_target(at), 1
            if self.hs:
                labels |= self.paths.list_nodes(at) << self.negative
            self.plan.add_mean(window, first, self.plan.output_count - first, labels)
            at += apart
            members += 1
        self.predictions += members
        if self.negative:
            self.add_shared_noise(members)
        self.plan.end_batch()

    cdef inline void add_shared_noise(self, int32_t members) noexcept nogil:
        cdef int32_t at = self.plan.output_count, count, _member
        cdef w2v_step mean
        self.noise.list_next_set(self.batch_targets, members)
        while at < self.plan.output_count:
            count = min(self.plan.output_count - at, self.noise_tile)
            if (
                self.plan.batch.tiles == self.batch_tiles
                or self.plan.batch.scores + count * members > W2V_BATCH_SCORES
            ):
                # The rest go in another batch, which takes the same means again.
                self.plan.end_batch()
                for _member in range(members):
                    mean = self.plan.work.means[self.plan.mean_count - members]
                    self.plan.add_mean(Window(mean.first, mean.input_count, mean.centre), at, 0, 0)
            self.plan.add_tile(Window(0, members, members), at, count, 0)
            at += count

    cdef inline int add_skip_grams(self, int32_t at) except -1 nogil:
        """Each context word predicts the centre. A tile's words share their negatives."""
        cdef Window window = self.windows.windows[at]
        cdef uint32_t word = self.windows.centre_words[at]
        cdef int32_t left = window.count, first
        cdef float* target
        self.predictions += left
        self.look_ahead(at)
        while True:
            window.count = min(left, self.tile_inputs)
            if self.hs:
                first = self.plan.output_count
                self.add_tiles(window, first, self.paths.list_nodes(at), W2V_BATCH_SCORES)
            if self.negative:
                first = self.plan.output_count
                target = self.list_target(at)
                self.noise.list_next_set(&target, 1)
                self.add_tiles(window, first, 1, 0)
            window.first += window.count
            left -= window.count
            if not left:
                return 0
            if self.negative:  # only its first touch has been counted
                self.rows.use(&self.rows.outputs, &word, 1, 1, &target)
            if self.plan.is_full():
                self.run_plan()

    cdef inline void add_tiles(
        self, Window inputs, int32_t at, uint64_t labels, int32_t together
    ) noexcept nogil:
        """Makes tiles of the outputs from `at` on, and batches them up to `together` scores.
        A path's nodes ask different questions, but negatives would all correct the same error."""
        cdef int32_t count
        while at < self.plan.output_count:
            count = min(self.plan.output_count - at, W2V_TILE_OUTPUTS)
            self.plan.add_tile(inputs, at, count, labels)
            at += count
            labels >>= count
            count = min(self.plan.output_count - at, W2V_TILE_OUTPUTS)
            if not count or self.plan.batch.scores + count * inputs.count > together:
                self.plan.end_batch()

    cdef inline void look_ahead(self, int32_t at) noexcept nogil:
        cdef int32_t entering = self.windows.windows[at].centre + self.windows.radius
        self.plan.add_cold(self.plan.work.text.rows[min(entering, self.windows.word_count - 1)])
        if self.hs:
            self.paths.expect(min(at + LOOK_AHEAD, self.windows.count - 1))

    cdef inline float* list_target(self, int32_t window) noexcept nogil:
        cdef float* target = self.targets[window]
        self.plan.work.outputs[self.plan.output_count] = target
        self.plan.output_count += 1
        self.plan.add_cold(target)
        return target

    cdef int run_plan(self) except -1 nogil:
        self.rows.fill_new_copies()
        if self.observed:
            with gil:
                batches = self.plan.describe(&self.rows.weights[0, 0], self.rows.stride)
                self.observer(self.plan.work.rate, batches)
        self.loss += self.rows.training.train(&self.plan.work)
        self.plan.work.key += 1
        self.plan.clear()
        return 0
