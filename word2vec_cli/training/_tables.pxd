cdef enum:
    MAX_PATH = 64  # a path's turns are the bits of one integer
