/* Builds the kernels for the ISA, LANES and TARGET that the including file defines: all of them,
 * or with FIXED_POINT those that work on integers. */
#if defined(FIXED_POINT) && !defined(__clang__)
/* GCC would regroup the sums of integers, and run out of registers. */
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter")
#endif

#include "merge.h"
#include "train.h"

#define JOINED(prefix, isa) prefix##isa
#define NAMED(prefix, isa) JOINED(prefix, isa)
#define QUOTED(isa) #isa
#define NAME_OF(isa) QUOTED(isa)

#ifdef FIXED_POINT
#ifdef MOST_QUERY_BYTE
#include "screen.h"
#endif

const w2v_integer_kernels NAMED(w2v_fixed_, ISA) = {
    .training = {train, blend},
#ifdef MOST_QUERY_BYTE
    .most_query_byte = MOST_QUERY_BYTE,
    .round_to_bytes = round_to_bytes,
    .screen = screen,
#endif
};
#else
#include "rows.h"
#include "search.h"
#include "subwords.h"

extern const w2v_integer_kernels NAMED(w2v_fixed_, ISA);

const w2v_kernels NAMED(w2v_, ISA) = {
    .name = NAME_OF(ISA),
    .floats = {train, blend},
    .integers = &NAMED(w2v_fixed_, ISA),
    .locate = locate,
    .sweep_ngrams = sweep_ngrams,
    .add_rows = add_rows,
    .cosines = cosines,
    .promising_cosines = promising_cosines,
    .skim = skim,
    .inverse_norm = inverse_norm,
};
#endif
