cimport cython
from libc.stdint cimport int32_t, uint64_t

from word2vec_cli.core._kernels cimport (
    W2V_TILE_OUTPUTS,
    w2v_batch,
    w2v_labels,
    w2v_plan,
    w2v_step,
)
from word2vec_cli.core._memory cimport Arena
from word2vec_cli.training.data._windows cimport Window


@cython.final
cdef class Plan:
    cdef Arena arena
    cdef w2v_plan work
    cdef w2v_batch batch  # the one that steps are being added to
    cdef int32_t mean_count, tile_count, output_count, cold_count
    # By a tile's number of outputs: a bit at the first score of each input.
    cdef uint64_t row_starts[W2V_TILE_OUTPUTS + 1]

    cdef bint is_full(self) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef list describe(self, const float* weights, size_t stride)

    # These run several times for each word, so they are here to be inlined.
    cdef inline void add_cold(self, float* row) noexcept nogil:
        self.work.cold[self.cold_count] = row
        self.cold_count += 1

    cdef inline w2v_step next_step(
        self, Window inputs, int32_t first_output, int32_t outputs
    ) noexcept nogil:
        return w2v_step(
            inputs.first, inputs.count, inputs.centre, first_output, outputs, self.batch.scores
        )

    cdef inline void add_scores(self, int32_t count, uint64_t labels) noexcept nogil:
        self.batch.labels |= <w2v_labels>labels << self.batch.scores
        self.batch.scores += count

    cdef inline void add_mean(
        self, Window inputs, int32_t first_output, int32_t outputs, uint64_t labels
    ) noexcept nogil:
        self.work.means[self.mean_count] = self.next_step(inputs, first_output, outputs)
        self.mean_count += 1
        self.batch.means += 1
        self.add_scores(outputs, labels)

    cdef inline void add_tile(
        self, Window inputs, int32_t first_output, int32_t outputs, uint64_t labels
    ) noexcept nogil:
        """Bit j of `labels` belongs to output j, and any bits past the last are ignored."""
        cdef int32_t scores = inputs.count * outputs
        self.work.tiles[self.tile_count] = self.next_step(inputs, first_output, outputs)
        self.tile_count += 1
        self.batch.tiles += 1
        labels = (labels & ((1ULL << outputs) - 1)) * self.row_starts[outputs]
        self.add_scores(scores, labels & ((1ULL << scores) - 1))

    cdef inline void end_batch(self) noexcept nogil:
        cdef w2v_batch* ended = &self.work.batches[self.work.batch_count]
        ended.labels, ended.scores = self.batch.labels, self.batch.scores
        ended.means, ended.tiles = self.batch.means, self.batch.tiles
        ended.cold_end = self.cold_count
        self.work.batch_count += 1
        self.batch.labels = self.batch.means = self.batch.tiles = self.batch.scores = 0
