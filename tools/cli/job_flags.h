/* The flags that cgh-gen and cgh-reconstruct share. */
#ifndef CLI_JOB_FLAGS_H
#define CLI_JOB_FLAGS_H

#include <cgh.h>
#include <stdbool.h>

#include "flag_values.h"

typedef struct job_flags {
    cgh_options options;
    const char *input, *output;
    bool quiet;
} job_flags;

/* A child parser whose input is a zeroed job_flags. It also takes the one input file. */
extern const struct argp job_parser;

#endif
