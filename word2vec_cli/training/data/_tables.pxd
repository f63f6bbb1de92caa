cdef enum:
    # A path's turns are the bits of one integer. `locate` needs a multiple of W2V_LOCATED.
    MAX_PATH = 64
