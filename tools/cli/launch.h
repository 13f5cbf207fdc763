/* How the program was started. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include <hifft.h>

/* 0 without mpirun. */
long launched_ranks(void);
/* Joins the ranks if mpirun started several, and otherwise returns NULL. A failure ends the
 * program. */
hifft_ranks *join_ranks(void);
/* Whether this process speaks for all. It accepts NULL. */
int is_first_rank(const hifft_ranks *ranks);

#endif
