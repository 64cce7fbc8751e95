// The shipped passes: their names, summaries and options.

#ifndef PASSES_TD
#define PASSES_TD

include "passes/Cleanups.td"
include "passes/Matrix.td"
include "passes/Sme.td"
include "passes/Host.td"
include "passes/CoopMatrix.td"
include "passes/Neon.td"

#endif
