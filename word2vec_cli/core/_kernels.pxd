from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uint64_t


cdef extern from "kernels.h" nogil:
    enum:
        W2V_ROW_ALIGNMENT
        W2V_TILE_INPUTS
        W2V_TILE_OUTPUTS
        W2V_BATCH_SCORES
        W2V_LOCATED
        W2V_PANEL
        W2V_SEARCH_ROWS

    ctypedef unsigned long long w2v_labels  # 128 bits, which Cython has no name for

    ctypedef struct w2v_step:
        int32_t first, input_count, centre, first_output, output_count, first_score

    ctypedef struct w2v_batch:
        w2v_labels labels
        int32_t means, tiles, scores, cold_end

    ctypedef struct w2v_inputs:
        float** rows
        float** sinks

    ctypedef struct w2v_plan:
        w2v_batch* batches
        int32_t batch_count
        w2v_step* means
        w2v_step* tiles
        w2v_inputs text, hidden
        float** outputs
        float** cold
        int32_t size
        float rate
        int32_t point
        uint32_t key

    ctypedef struct w2v_homes:
        float* shared
        float* private
        uint32_t hot, stride

    ctypedef struct w2v_rounded:
        float unit, error

    ctypedef struct w2v_screen:
        const int32_t* rows
        const w2v_rounded* rounded_rows
        const int32_t* queries
        const float* query_units
        float query_error

    ctypedef struct w2v_search:
        const char** rows
        const float* inverse_norms
        int32_t row_count, size
        const float* queries
        int32_t query_count
        const float* thresholds
        const float* row_thresholds
        float* scores
        uint64_t* promising
        w2v_screen screen

    ctypedef struct w2v_entry:
        uint32_t row
        float gain

    ctypedef struct w2v_word_rule:
        pass

    ctypedef struct w2v_sweep:
        const int64_t* starts
        const w2v_entry* entries
        const w2v_word_rule* rules
        float* ngrams
        float* anchors
        float* seen
        float* rows
        size_t stride

    ctypedef struct w2v_training:
        double (*train)(const w2v_plan*) noexcept nogil
        void (*blend)(float*, float, float, const float*, const float*, int32_t) noexcept nogil

    ctypedef struct w2v_integer_kernels:
        w2v_training training
        int32_t most_query_byte
        w2v_rounded (*round_to_bytes)(const char*, float, int32_t, int32_t, int8_t*) noexcept nogil
        void (*screen)(const w2v_search*) noexcept nogil

    ctypedef struct w2v_kernels:
        const char* name
        w2v_training floats
        const w2v_integer_kernels* integers
        void (*locate)(const w2v_homes*, const uint32_t*, int32_t, float**) noexcept nogil
        void (*sweep_ngrams)(const w2v_sweep*, int64_t, int64_t) noexcept nogil
        void (*add_rows)(float*, const char**, size_t, int32_t, float) noexcept nogil
        void (*cosines)(const w2v_search*) noexcept nogil
        void (*promising_cosines)(const w2v_search*) noexcept nogil
        void (*skim)(const w2v_search*, const float*) noexcept nogil
        float (*inverse_norm)(const char*, int32_t) noexcept nogil

    Py_ssize_t w2v_position(w2v_step step, Py_ssize_t input)
    int w2v_fours_in(int size)
    float* w2v_home(w2v_homes homes, uint32_t index)
    const w2v_kernels* w2v_supported_kernels(int index)


cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    void prefetch "__builtin_prefetch"(const void* address)


cdef const w2v_kernels* active_kernels() except NULL
