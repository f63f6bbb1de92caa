from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef extern from "kernels.h" nogil:
    enum:
        W2V_ROW_ALIGNMENT
        W2V_TILE_INPUTS
        W2V_TILE_OUTPUTS
        W2V_STEP_OUTPUTS
        W2V_BATCH_STEPS
        W2V_PANEL

    ctypedef struct w2v_step:
        int32_t first, input_count, centre, first_output, output_count
        uint32_t labels
        int32_t cold_end

    ctypedef struct w2v_plan:
        w2v_step* steps
        int32_t step_count
        float** inputs
        float** sinks
        float** outputs
        float** cold
        int32_t size, batch
        float rate
        float* scratch

    ctypedef struct w2v_search:
        const char** rows
        const float* inverse_norms
        int32_t row_count, size
        const float* queries
        int32_t query_count
        const float* thresholds
        float* scores
        uint64_t* promising

    ctypedef struct w2v_kernels:
        const char* name
        double (*skip_gram)(const w2v_plan*) noexcept nogil
        double (*cbow)(const w2v_plan*) noexcept nogil
        void (*add_change)(float*, const float*, const float*, float, int32_t) noexcept nogil
        void (*cosines)(const w2v_search*) noexcept nogil
        float (*inverse_norm)(const char*, int32_t) noexcept nogil

    const w2v_kernels* w2v_supported_kernels(int index)


cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    void prefetch "__builtin_prefetch"(const void* address)


cdef const w2v_kernels* active_kernels() except NULL
