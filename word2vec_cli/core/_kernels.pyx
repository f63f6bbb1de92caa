"""Chooses the instruction set at run time."""

import os

from word2vec_cli.core.errors import UserError

ROW_ALIGNMENT = W2V_ROW_ALIGNMENT
TILE_INPUTS = W2V_TILE_INPUTS
TILE_OUTPUTS = W2V_TILE_OUTPUTS
BATCH_SCORES = W2V_BATCH_SCORES


def supported_isas():
    """The instruction sets that this CPU can run, best first."""
    names = []
    while w2v_supported_kernels(len(names)):
        names.append(w2v_supported_kernels(len(names)).name.decode())
    return names


def active_isa():
    names = supported_isas()
    wanted = os.environ.get("WORD2VEC_ISA") or names[0]
    if wanted not in names:
        raise UserError(f"WORD2VEC_ISA={wanted} cannot run here; use one of: {', '.join(names)}")
    return wanted


def has_fixed_point():
    return active_kernels().integers.training.train != NULL


cdef const w2v_kernels* active_kernels() except NULL:
    return w2v_supported_kernels(supported_isas().index(active_isa()))
