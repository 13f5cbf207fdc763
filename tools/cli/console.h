/* A job's messages, progress bar, signals and exit status. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "job_flags.h"

/* Connects the options to the terminal, the user's cache folder and Ctrl-C, and readies the process
 * to keep a memory limit. */
void console_attach(job_flags *flags);

/* Prints any error and returns the exit status. After a signal it ends the program by that. */
int console_finish(cgh_status status, const cgh_error *error);

#endif
