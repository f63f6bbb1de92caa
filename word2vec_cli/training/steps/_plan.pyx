"""A plan as it is being written: the steps that a kernel is to apply. See csrc/kernels.h."""

from word2vec_cli.core._kernels cimport W2V_TILE_INPUTS, w2v_position


cdef enum:
    FULL_STEPS = 320  # a plan with more would not stay in the cache


cdef class Plan:
    def __init__(self, data, size_t text_words, size_t streams, size_t centre_rows):
        """The writer must ask `is_full` after every `streams` centres, each of which may list
        `centre_rows` output rows, and as many cold ones."""
        cdef size_t steps = FULL_STEPS + streams * centre_rows, pointer = sizeof(float*), k
        cdef size_t listed = (FULL_STEPS + streams) * centre_rows
        cdef size_t row_bytes = data.trained_stride * sizeof(float)
        self.arena = Arena()
        self.work.size, self.work.point = data.layout.size, data.point
        self.work.batches = <w2v_batch*>self.arena.take(steps * sizeof(w2v_batch))
        self.work.means = <w2v_step*>self.arena.take(steps * sizeof(w2v_step))
        self.work.tiles = <w2v_step*>self.arena.take(steps * sizeof(w2v_step))
        self.work.outputs = <float**>self.arena.take(listed * pointer)
        self.work.cold = <float**>self.arena.take(listed * pointer)
        self.work.text.rows = <float**>self.arena.take(text_words * pointer)
        self.work.hidden.rows = <float**>self.arena.take(2 * streams * pointer)
        self.work.hidden.sinks = self.work.hidden.rows + streams
        cdef char* scratch = <char*>self.arena.take(2 * streams * row_bytes)
        for k in range(2 * streams):
            self.work.hidden.rows[k] = <float*>(scratch + k * row_bytes)
        for outputs in range(1, W2V_TILE_OUTPUTS + 1):
            for k in range(<size_t>W2V_TILE_INPUTS):
                self.row_starts[outputs] |= 1ULL << k * outputs

    cdef bint is_full(self) noexcept nogil:
        return self.mean_count + self.tile_count >= FULL_STEPS

    cdef void clear(self) noexcept nogil:
        self.work.batch_count = self.mean_count = self.tile_count = 0
        self.output_count = self.cold_count = 0

    cdef list describe(self, const float* weights, size_t stride):
        """Each batch as (means, tiles), and each step as (inputs, output rows, labels).

        Inputs are rows of `weights`, but a tile in a batch with means has those for its inputs.
        """
        cdef const w2v_step* means = self.work.means
        cdef const w2v_step* tiles = self.work.tiles
        cdef w2v_batch batch
        cdef w2v_step step
        cdef int32_t k, i, at
        batches = []
        for batch in self.work.batches[:self.work.batch_count]:
            steps = []
            for k in range(batch.means + batch.tiles):
                step = means[k] if k < batch.means else tiles[k - batch.means]
                inputs, outputs, labels = [], [], []
                for i in range(step.first, step.first + step.input_count):
                    at = w2v_position(step, i)
                    if 0 < batch.means <= k:
                        inputs.append(at)
                    else:
                        inputs.append((self.work.text.rows[at] - weights) // stride)
                for i in range(step.output_count):
                    outputs.append((self.work.outputs[step.first_output + i] - weights) // stride)
                    labels.append(<int>(batch.labels >> step.first_score + i & 1))
                steps.append((inputs, outputs, labels))
            batches.append((steps[:batch.means], steps[batch.means:]))
            means += batch.means
            tiles += batch.tiles
        return batches
