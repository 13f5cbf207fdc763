/* The time that a program is expected to take. Its order among plans matters most. */
#ifndef CGH_COST_H
#define CGH_COST_H

#include "plan.h"

/* Starting a GPU takes about 0.45 s, and estimates for many cores are on the low side. */
#define CGH_GPU_START_SECONDS 0.3

/* What the passes of an outline add up to, on one rank. */
typedef struct cgh_tally {
    /* Nanoseconds on one core or on an H100: for ops, for FFTs with the moves on a GPU, and for
     * starting passes. */
    double applying, streaming, starting;
    double moved_on_host;             /* values */
    double moved_in_files, exchanged; /* those among them that go further */
    /* By axis: the longest line, the most lines in a pass, and the most bytes of files or ranks
     * that one line moves. */
    int64_t longest[2], most_lines[2];
    double far_line_bytes[2];
    double in_rounds[2]; /* by axis: the nanoseconds of passes that reach files */
    double program_bytes;
    bool overlaps;
} cgh_tally;

cgh_tally cgh_tally_of(const cgh_program *outline, const cgh_plan *plan);

/* For the passes alone, and then with making the matrices too. */
double cgh_working_seconds(const cgh_tally *tally, const cgh_plan *plan,
                           const cgh_machine *machine);
double cgh_plan_seconds(const cgh_tally *tally, const cgh_plan *plan, const cgh_machine *machine);

/* What to tell the user, which includes starting a GPU. */
static inline double cgh_expected_seconds(const cgh_plan *plan) {
    return plan->seconds + (plan->device == CGH_CPU ? 0 : CGH_GPU_START_SECONDS);
}

/* Nanoseconds on one core for a line of a pass, and for a whole program. Progress counts these. */
double cgh_line_work(const cgh_program *program, const cgh_pass *pass);
double cgh_program_work(const cgh_program *program);

#endif
