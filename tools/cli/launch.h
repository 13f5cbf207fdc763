/* How the program was started. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include <hifft.h>
#include <stdbool.h>

/* Prints the message after the program's name, and exits with status 1. */
_Noreturn void exit_failing(const char *message);
/* 0 without mpirun. */
long launched_ranks(void);
/* The variable which shows that another launcher has started several tasks, or NULL. */
const char *foreign_launcher(void);
/* While this is set, a later rank that exits holds its message back for a few seconds. If the first
 * rank has the same complaint, mpirun ends it meanwhile, and so the message is seen once. */
void defer_to_first_rank(bool defers);
/* Joins the ranks if mpirun started several, and otherwise returns NULL. A failure ends the
 * program. */
hifft_ranks *join_ranks(void);
/* Whether this process speaks for all. It accepts NULL. */
int is_first_rank(const hifft_ranks *ranks);

#endif
