/* The arithmetic kernels: pure functions of their arguments, built once per instruction set. */
#ifndef W2V_KERNELS_H
#define W2V_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum {
    /* Training rows are aligned to, and zero-padded to a multiple of, this many floats. */
    W2V_ROW_ALIGNMENT = 16,
    /* A tile is scored whole before it is applied. Larger ones can diverge. */
    W2V_TILE_INPUTS = 10,
    W2V_TILE_OUTPUTS = 6,
    /* The most that one batch may have. */
    W2V_BATCH_SCORES = 128,
    /* Rows that `locate` finds at once. */
    W2V_LOCATED = 16,
    /* Queries and rows that one search call scores, at most. */
    W2V_PANEL = 64,
    W2V_SEARCH_ROWS = 96,
};

__extension__ typedef unsigned __int128 w2v_labels; /* bit k is the label of a batch's score k */

/* Some input rows against some output rows. A "mean" step averages its inputs first, and has a
 * score for each output. A "tile" has one for each pair, input by input. */
typedef struct {
    int32_t first, input_count, centre;
    int32_t first_output, output_count;
    int32_t first_score;
} w2v_step;

/* A step's inputs are numbered from `first` on, and pass over the centre. */
static inline ptrdiff_t w2v_position(w2v_step step, ptrdiff_t input) {
    return input + (input >= step.centre);
}

/* Steps that are all scored before any is applied. */
typedef struct {
    w2v_labels labels;
    int32_t means, tiles, scores;
    int32_t cold_end; /* plan.cold[.. cold_end] should be in the cache by this batch */
} w2v_batch;

/* Rows that steps read, and where the change to each goes: itself, as a rule. */
typedef struct {
    float **rows, **sinks;
} w2v_inputs;

typedef struct {
    w2v_batch *batches;
    int32_t batch_count;
    w2v_step *means, *tiles; /* of all batches, end to end */
    /* Mean k of a batch averages some of `text` into hidden.rows[k], and hands them what gathers
     * in hidden.sinks[k], which is zero between batches. Tiles read `hidden`, which for
     * skip-gram is the text itself. */
    w2v_inputs text, hidden;
    float **outputs; /* the steps' output rows, end to end */
    float **cold;    /* rows worth prefetching, in order of use */
    int32_t size;    /* values in a row, without the padding */
    float rate;
    /* In fixed point, where a float's room holds two values: their bits after the point, and the
     * seed of the rounding. */
    int32_t point;
    uint32_t key;
} w2v_plan;

/* Where a worker finds the rows of one kind: the first `hot` are its own, and the rest shared. */
typedef struct {
    float *shared, *private;
    uint32_t hot, stride;
} w2v_homes;

/* By arithmetic, because a branch here could not be predicted. */
static inline float *w2v_home(w2v_homes homes, uintptr_t index) {
    const uintptr_t shared = (uintptr_t)homes.shared, if_hot = (intptr_t)(index - homes.hot) >> 63;
    const uintptr_t offset = index * (homes.stride * (uint32_t)sizeof(float));
    return (float *)(shared + (((uintptr_t)homes.private - shared) & if_hot) + offset);
}

/* A vector of length 1 that has been rounded to bytes. */
typedef struct {
    float unit;  /* NaN if it has no direction */
    float error; /* the length of what was lost, at most */
    int32_t sum; /* of the bytes */
} w2v_rounded;

static inline int w2v_fours_in(int size) {
    return (size + 3) / 4;
}

/* A search's rows and queries as bytes, in fours, padded with zeros. */
typedef struct {
    const int32_t *rows; /* [row_count][fours] */
    const w2v_rounded *rounded_rows;
    const int32_t *queries;   /* [fours][W2V_PANEL], aligned; each byte plus most_query_byte + 1 */
    const float *query_units; /* [W2V_PANEL], aligned */
    float query_error;        /* the largest */
} w2v_screen;

/* Rounding puts two ways of working out one cosine in floats less than this apart. */
static inline float w2v_float_error(int32_t size) {
    return (float)(size + 100) * 0x1p-23f;
}

/* Rows of a vector file, which need not be aligned, against a panel of queries. */
typedef struct {
    const char **rows;
    const float *inverse_norms;
    int32_t row_count, size;
    const float *queries; /* [size][W2V_PANEL], aligned */
    int32_t query_count;
    const float *thresholds;     /* [W2V_PANEL], aligned */
    const float *row_thresholds; /* a score is promising if it beats either threshold */
    float *scores;               /* out: [row_count][W2V_PANEL], aligned */
    uint64_t *promising; /* out: for each row, a bit for each score that beats its threshold */
    w2v_screen screen;
} w2v_search;

/* One of a word's n-gram rows, and how much of the word's push it takes. */
typedef struct {
    uint32_t row;
    float gain;
} w2v_entry;

typedef struct {
    float share; /* of each row in the word's mean */
    float echo;  /* how far a push of 1 moves that mean */
    float push, resist, follow;
} w2v_word_rule;

/* One cache line of every row of a subword model. */
typedef struct {
    const int64_t *starts; /* by word: its first entry */
    const w2v_entry *entries;
    const w2v_word_rule *rules;
    float *ngrams, *anchors, *seen; /* a line a row */
    float *rows;                    /* the words' vectors, `stride` apart */
    size_t stride;
} w2v_sweep;

typedef struct {
    /* Applies a plan, and returns the sum of its losses. */
    double (*train)(const w2v_plan *plan);
    /* sum = keep * sum + weight * (row - start), on training rows */
    void (*blend)(float *sum, float keep, float weight, const float *row, const float *start,
                  int32_t size);
} w2v_training;

/* Any is NULL if this instruction set would gain nothing by it. */
typedef struct {
    w2v_training training;
    int32_t most_query_byte;
    w2v_rounded (*round_to_bytes)(const char *row, float inverse_norm, int32_t size, int32_t most,
                                  int8_t *bytes);
    void (*screen)(const w2v_search *search);
} w2v_integer_kernels;

typedef struct {
    const char *name;
    w2v_training floats;
    const w2v_integer_kernels *integers;
    /* places[i] = the home of indices[i], for `count` rounded up to a multiple of W2V_LOCATED */
    void (*locate)(const w2v_homes *homes, const uint32_t *indices, int32_t count, float **places);
    void (*sweep_ngrams)(const w2v_sweep *sweep, int64_t first_word, int64_t end);
    void (*add_rows)(float *sum, const char *const *rows, size_t count, int32_t size, float scale);
    void (*cosines)(const w2v_search *search);
    /* The same, but it may skip any score that is not marked as promising yet. */
    void (*promising_cosines)(const w2v_search *search);
    /* For a panel of this one query: marks each row that may be promising or have no direction. */
    void (*skim)(const w2v_search *search, const float *query);
    /* NaN for a row that has no direction: all zeros, or not finite. */
    float (*inverse_norm)(const char *row, int32_t size);
} w2v_kernels;

/* The index-th best set of kernels that this CPU can run, or NULL past the last. */
const w2v_kernels *w2v_supported_kernels(int index);

#endif
