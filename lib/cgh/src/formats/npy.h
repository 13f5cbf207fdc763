/* NumPy's names for the kinds of sample, in the order of cgh_sample and without a byte order. */
#ifndef CGH_NPY_H
#define CGH_NPY_H

static const char *const cgh_npy_types[] = {"u1", "u2", "u4", "f4", "f8", "c8", "c16"};

#endif
