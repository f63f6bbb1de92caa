/* The arithmetic kernels: pure functions of their arguments, built once per instruction set. */
#ifndef W2V_KERNELS_H
#define W2V_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum {
    /* Training rows are aligned to, and zero-padded to a multiple of, this many floats. */
    W2V_ROW_ALIGNMENT = 16,
    /* A skip-gram step is scored whole before it is applied. Larger ones can diverge. */
    W2V_TILE_INPUTS = 10,
    W2V_TILE_OUTPUTS = 6,
    /* A CBOW step's labels fit one word, and so do those of the steps scored together. */
    W2V_STEP_OUTPUTS = 32,
    W2V_BATCH_SCORES = 64,
    W2V_BATCH_STEPS = 4,
    /* Queries that one search call scores, at most. */
    W2V_PANEL = 64,
};

/* Some context words against some output rows, each with a label of 1 or 0. */
typedef struct {
    /* Input i is plan.inputs[first + i], or the one after it from `centre` on. */
    int32_t first, input_count, centre;
    int32_t first_output, output_count;
    uint32_t labels;  /* bit j belongs to output j */
    int32_t cold_end; /* plan.cold[.. cold_end] should be in the cache by this step */
} w2v_step;

typedef struct {
    w2v_step *steps;
    int32_t step_count;
    float **inputs;  /* one row for each word of the text */
    float **sinks;   /* where each input's change goes: itself, or a spare row when frozen */
    float **outputs; /* the steps' output rows, end to end */
    float **cold;    /* rows worth prefetching, in order of use */
    int32_t size;    /* floats in a row, without the padding */
    int32_t batch;   /* CBOW steps that may be scored together, 1 to W2V_BATCH_STEPS */
    float rate;
    float *scratch; /* W2V_BATCH_STEPS + 1 rows */
} w2v_plan;

/* Rows of a vector file, which need not be aligned, against a panel of queries. */
typedef struct {
    const char **rows;
    const float *inverse_norms;
    int32_t row_count, size;
    const float *queries; /* [size][W2V_PANEL], aligned */
    int32_t query_count;
    const float *thresholds; /* [W2V_PANEL], aligned */
    float *scores;           /* out: [row_count][W2V_PANEL], aligned */
    uint64_t *promising;     /* out: for each row, a bit for each score that beats its threshold */
} w2v_search;

typedef struct {
    const char *name;
    /* Both apply a plan and return the sum of its losses. */
    double (*skip_gram)(const w2v_plan *plan);
    double (*cbow)(const w2v_plan *plan);
    /* sum += weight * (row - start), on training rows */
    void (*add_change)(float *sum, const float *row, const float *start, float weight,
                       int32_t size);
    void (*cosines)(const w2v_search *search);
    /* NaN for a row that has no direction: all zeros, or not finite. */
    float (*inverse_norm)(const char *row, int32_t size);
} w2v_kernels;

/* The index-th best set of kernels that this CPU can run, or NULL past the last. */
const w2v_kernels *w2v_supported_kernels(int index);

#endif
