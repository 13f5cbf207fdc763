/* What concerns the whole process, and so is for programs alone. No library calls these. */
#ifndef OS_PROGRAM_H
#define OS_PROGRAM_H

#include <stdbool.h>

/* Call this first. On Windows it makes the arguments and the console UTF-8, and expands wildcards,
 * which no shell does there. Flush stderr after each message from then on. */
void os_start_program(int *argc, char ***argv);
/* Without its folder. */
char *os_program_name(void);
bool os_stderr_is_terminal(void);
/* From a clock that never goes back. */
double os_seconds(void);
/* Makes the folder `name` in the user's cache. NULL where that cannot be written. */
const char *os_cache_folder(const char *name);

/* After this, a first Ctrl-C or other request to stop is only noted, and a second ends the program.
 * A limit on file size and a closed pipe become ordinary write errors. */
void os_catch_stop_requests(void);
bool os_stop_is_requested(void);
/* If there was such a request, ends the program by it, so that the parent sees the cause. */
void os_obey_stop_request(void);

/* Makes free give large blocks back to the system at once. */
void os_return_freed_memory(void);
/* Makes a program that exits with a failure wait this long first, before its streams are flushed.
 */
void os_delay_failing_exit(int seconds);

#endif
