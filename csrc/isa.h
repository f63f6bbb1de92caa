/* Builds every kernel for the ISA, LANES and TARGET that the including file defines. */
#include "rows.h"
#include "search.h"
#include "subwords.h"
#include "train.h"

#define DEFINE_KERNELS_NAMED(isa)                                                                  \
    const w2v_kernels w2v_##isa = {#isa,         train,    blend,   locate,                        \
                                   sweep_ngrams, add_rows, cosines, inverse_norm}
#define DEFINE_KERNELS(isa) DEFINE_KERNELS_NAMED(isa)

DEFINE_KERNELS(ISA);
