/* SSE2 or NEON: what every 64-bit CPU has. */
#define ISA base
#define LANES 4
#define TARGET
#include "isa.h"
