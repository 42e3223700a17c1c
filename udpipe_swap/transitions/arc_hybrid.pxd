from udpipe_swap.transitions.system cimport System

cdef enum:
    SHIFT, LEFT, RIGHT


cdef class ArcHybrid(System):
    pass
