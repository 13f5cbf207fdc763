/* The flags that cgh-gen and cgh-reconstruct share. */
#ifndef CLI_JOB_FLAGS_H
#define CLI_JOB_FLAGS_H

#include <cgh.h>
#include <stdbool.h>

#include "flag_values.h"

typedef struct job_flags {
    cgh_options options;
    const char **inputs, **scratch; /* each ends in NULL */
    size_t input_count, scratch_count;
    const char *output;
    bool quiet;
} job_flags;

/* Parses a program's own flags and the shared ones. `own` is the input of its parser, which hands
 * a zeroed job_flags to its first child. */
void parse_job_command(struct argp parser, int argc, char **argv, void *own);

/* Room for as many words as the command line has, and a NULL. It lasts as long as the program. */
const char **word_list(const struct argp_state *state);

#endif
