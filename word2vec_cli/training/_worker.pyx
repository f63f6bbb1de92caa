"""One training thread: it turns windows into plans, and hands each plan to a kernel."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from word2vec_cli._kernels cimport (
    W2V_BATCH_STEPS,
    W2V_STEP_OUTPUTS,
    W2V_TILE_INPUTS,
    W2V_TILE_OUTPUTS,
    active_kernels,
    prefetch,
    w2v_plan,
    w2v_step,
)
from word2vec_cli._memory cimport Arena
from word2vec_cli.training._rows cimport Rows
from word2vec_cli.training._windows cimport Epoch, Windows, below, random_bits


cdef extern from * nogil:
    """
    #define take_next(counter, count) __atomic_fetch_add(counter, count, __ATOMIC_RELAXED)
    """
    int64_t take_next(int64_t* counter, int64_t count)


cdef enum:
    PLAN_STEPS = 256  # a plan is run once it has this many, so that it stays in the cache
    MAX_PATH = 64
    CACHED_DEPTH = 8  # tree nodes nearer the root than this need no prefetching
    LOOK_AHEAD = 8


@cython.final
cdef class Worker:
    cdef readonly Rows rows
    cdef readonly double loss
    cdef readonly int64_t predictions
    cdef public object observer  # if set, it is shown each plan before the kernel runs it

    cdef Windows windows
    cdef Arena arena
    cdef double (*kernel)(const w2v_plan*) noexcept nogil
    cdef w2v_plan plan
    cdef int32_t output_count, cold_count
    cdef int32_t step_inputs, step_outputs  # the most that one step may have
    cdef bint cbow, hs, observed
    cdef uint32_t first_output, first_node
    cdef int64_t turn_chunks
    cdef float** frozen_sinks
    cdef float* spare_row

    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] path_nodes
    cdef const uint64_t[::1] path_turns

    # Negatives come from a ring of sets. A set is used `reuse` times before it is drawn afresh,
    # which keeps its rows in the cache. Its uses are a whole ring apart, so that the windows that
    # share it do not overlap: neighbours that share negatives learn measurably less.
    cdef const uint32_t[:, ::1] alias
    cdef float** ring
    cdef int32_t negative, ring_sets, reuse, next_set, until_draw, undrawn
    cdef uint64_t noise_key, draws

    def __init__(self, task, schedule, Rows rows, tuning):
        settings = task.settings
        self.rows, self.windows = rows, Windows(task, schedule)
        self.cbow, self.hs, self.negative = settings.cbow, settings.hs, settings.negative
        self.kernel = active_kernels().cbow if self.cbow else active_kernels().skip_gram
        self.first_output, self.first_node = task.layout.first_output, task.layout.first_node
        self.turn_chunks = schedule.turn_chunks
        self.alias, self.path_turns = task.alias, task.path_turns
        self.path_starts, self.path_nodes = task.path_starts, task.path_nodes
        self.ring_sets, self.reuse = tuning.ring_sets, tuning.reuse
        self.step_inputs = 2 * settings.radius if self.cbow else W2V_TILE_INPUTS
        self.step_outputs = min(
            tuning.step_outputs, W2V_STEP_OUTPUTS if self.cbow else W2V_TILE_OUTPUTS
        )

        cdef size_t outputs = 1 + self.negative + MAX_PATH * self.hs
        cdef size_t steps = PLAN_STEPS + outputs
        cdef size_t listed = PLAN_STEPS * self.step_outputs + outputs
        # Each centre adds at least one step. Negatives that equal their target are cold too.
        cdef size_t cold = PLAN_STEPS * (outputs + 1)
        cdef size_t row_bytes = rows.stride * sizeof(float), pointer = sizeof(float*)
        self.arena = Arena()
        self.plan.size, self.plan.batch = settings.size, tuning.batch
        self.plan.steps = <w2v_step*>self.arena.take(steps * sizeof(w2v_step))
        self.plan.inputs = <float**>self.arena.take(self.windows.capacity * pointer)
        self.plan.outputs = <float**>self.arena.take(listed * pointer)
        self.plan.cold = <float**>self.arena.take(cold * pointer)
        self.plan.scratch = <float*>self.arena.take((W2V_BATCH_STEPS + 1) * row_bytes)
        self.frozen_sinks = <float**>self.arena.take(self.windows.capacity * pointer)
        self.spare_row = <float*>self.arena.take(row_bytes)
        self.ring = <float**>self.arena.take(self.ring_sets * self.negative * pointer)

    def run_hogwild(self, epoch, int64_t[::1] next_visit, int64_t end):
        """Takes turns from a counter that all workers share, and merges after each."""
        cdef Epoch settings = epoch._asdict()
        cdef int64_t first
        with nogil:
            while True:
                first = take_next(&next_visit[0], self.turn_chunks)
                if first >= end:
                    break
                self.train_turn(&settings, first, min(first + self.turn_chunks, end))
                self.rows.publish(0, 1)
                self.rows.merge(0, 1, self.plan.rate)

    def run_turn(self, epoch, int64_t first, int64_t end):
        """Trains one turn, and leaves the merge to the caller."""
        cdef Epoch settings = epoch._asdict()
        with nogil:
            self.train_turn(&settings, first, end)

    def reset_loss(self):
        self.loss = self.predictions = 0

    cdef int train_turn(self, const Epoch* epoch, int64_t first, int64_t end) except -1 nogil:
        cdef int64_t visit
        self.observed = self.observer is not None
        self.rows.begin_turn()
        self.noise_key, self.draws = random_bits(~epoch.key, first), 0
        self.next_set, self.until_draw, self.undrawn = 0, 0, self.ring_sets
        for visit in range(first, end):
            self.windows.load(epoch, visit)
            self.place_inputs(epoch.frozen_words)
            self.train_chunk(epoch, visit)
        return 0

    cdef void place_inputs(self, uint32_t frozen_words) noexcept nogil:
        cdef const uint32_t* words = self.windows.words
        cdef int32_t i
        for i in range(self.windows.word_count):
            self.plan.inputs[i] = self.rows.use(0, words[i], 1)
        self.plan.sinks = self.frozen_sinks if frozen_words else self.plan.inputs
        for i in range(self.windows.word_count if frozen_words else 0):
            self.plan.sinks[i] = self.spare_row if words[i] < frozen_words else self.plan.inputs[i]

    cdef int train_chunk(self, const Epoch* epoch, int64_t visit) except -1 nogil:
        cdef const uint32_t* words = self.windows.words
        cdef int32_t last = self.windows.word_count - 1, radius = self.windows.radius
        cdef int32_t centre, first, end, count
        cdef const uint32_t* path
        self.plan.rate = self.windows.rate(epoch, visit, self.windows.first_centre)
        for centre in range(self.windows.first_centre, self.windows.end_centre):
            # The centre is no part of its context, which makes the window one shorter.
            first, end = self.windows.first[centre], self.windows.end[centre] - 1
            if first == end:
                continue
            self.predictions += 1 if self.cbow else end - first
            self.add_cold(self.plan.inputs[min(centre + radius, last)])
            if self.hs:
                prefetch(&self.path_starts[words[min(centre + 2 * LOOK_AHEAD, last)]])
                prefetch(&self.path_turns[words[min(centre + LOOK_AHEAD, last)]])
                path = &self.path_nodes[0] + self.path_starts[words[min(centre + LOOK_AHEAD, last)]]
                prefetch(path)
                prefetch(path + 16)  # a long path spans two cache lines
            while first < end:
                count = min(end - first, self.step_inputs)
                self.add_steps(words[centre], centre, first, count)
                first += count
                if self.plan.step_count >= PLAN_STEPS:
                    self.run_plan()
                    self.plan.rate = self.windows.rate(epoch, visit, centre)
        return self.run_plan()

    cdef inline void add_cold(self, float* row) noexcept nogil:
        self.plan.cold[self.cold_count] = row
        self.cold_count += 1

    cdef inline void add_steps(
        self, uint32_t word, int32_t centre, int32_t first, int32_t count
    ) noexcept nogil:
        """Plans the prediction of `word` from some of its context."""
        cdef w2v_step step = w2v_step(first, count, centre, self.output_count, 0, 0, 0)
        if self.hs:
            self.add_path(word)
            self.split_outputs(step, self.path_turns[word])
        if self.negative:
            step.first_output = self.output_count
            self.add_word_and_noise(word)
            self.split_outputs(step, 1)

    cdef inline void split_outputs(self, w2v_step step, uint64_t labels) noexcept nogil:
        """Makes steps of the outputs from step.first_output on."""
        cdef int32_t at = step.first_output, count
        cdef w2v_step* part
        while at < self.output_count:
            count = min(self.output_count - at, self.step_outputs)
            part = &self.plan.steps[self.plan.step_count]
            part.first, part.input_count, part.centre = step.first, step.input_count, step.centre
            part.first_output, part.output_count, part.cold_end = at, count, self.cold_count
            part.labels = labels & ((1ULL << count) - 1)
            self.plan.step_count += 1
            at += count
            labels >>= count

    cdef inline void add_path(self, uint32_t word) noexcept nogil:
        cdef const uint32_t* nodes = &self.path_nodes[0] + self.path_starts[word]
        cdef int32_t length = self.path_starts[word + 1] - self.path_starts[word], depth
        cdef float** outputs = self.plan.outputs + self.output_count
        cdef float** cold = self.plan.cold + self.cold_count
        for depth in range(length):
            outputs[depth] = self.rows.use(self.first_node, nodes[depth], 1)
            cold[max(depth - CACHED_DEPTH, 0)] = outputs[depth]
        self.output_count += length
        self.cold_count += max(length - CACHED_DEPTH, 0)

    cdef inline void add_word_and_noise(self, uint32_t word) noexcept nogil:
        cdef float* target = self.rows.use(self.first_output, word, 1)
        cdef float** noise = self.ring + self.next_set * self.negative
        cdef float** outputs = self.plan.outputs + self.output_count
        cdef int32_t count = 1, i
        if self.undrawn or not self.until_draw:
            self.draw_noise(noise)
            self.undrawn, self.until_draw = max(self.undrawn - 1, 0), self.reuse
        self.until_draw -= 1
        self.next_set = self.next_set + 1 if self.next_set + 1 < self.ring_sets else 0
        self.add_cold(target)
        outputs[0] = target
        for i in range(self.negative):
            outputs[count] = noise[i]
            count += noise[i] != target
        self.output_count += count

    cdef void draw_noise(self, float** noise) noexcept nogil:
        cdef uint32_t words = self.alias.shape[0], word
        cdef uint64_t bits
        cdef int32_t i
        for i in range(self.negative):
            bits = random_bits(self.noise_key, self.draws + i)
            word = below(words, bits >> 32)
            word ^= (word ^ self.alias[word, 1]) * (<uint32_t>bits >= self.alias[word, 0])
            noise[i] = self.rows.use(self.first_output, word, self.reuse)
            self.add_cold(noise[i])
            # The next set's entry is known already, and will be in the cache by its turn.
            bits = random_bits(self.noise_key, self.draws + self.negative + i)
            prefetch(&self.alias[below(words, bits >> 32), 0])
        self.draws += self.negative

    cdef int run_plan(self) except -1 nogil:
        self.rows.fill_new_copies()
        if self.observed:
            with gil:
                self.observer(self.plan.rate, self.plan.batch, self.describe_steps())
        self.loss += self.kernel(&self.plan)
        self.plan.step_count = self.output_count = self.cold_count = 0
        return 0

    cdef list describe_steps(self):
        """Each step as (input rows, output rows, labels), for a worker without private rows."""
        cdef const float* base = &self.rows.weights[0, 0]
        cdef size_t stride = self.rows.stride
        cdef w2v_step step
        cdef int32_t i
        steps = []
        for step in self.plan.steps[:self.plan.step_count]:
            inputs, outputs, labels = [], [], []
            for i in range(step.first, step.first + step.input_count):
                inputs.append((self.plan.inputs[i + (i >= step.centre)] - base) // stride)
            for i in range(step.output_count):
                outputs.append((self.plan.outputs[step.first_output + i] - base) // stride)
                labels.append(step.labels >> i & 1)
            steps.append((inputs, outputs, labels))
        return steps
