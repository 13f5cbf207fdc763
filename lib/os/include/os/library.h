/* Libraries that are loaded at run time. They are never unloaded. */
#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include <stdbool.h>

typedef struct os_library os_library;

/* NULL after a failure, and os_library_error then says why. With `is_global`, libraries that load
 * later see its symbols. */
os_library *os_library_load(const char *name, bool is_global);
const char *os_library_error(void);
/* Sets the pointer at `slot`, to data or to a function, or returns false. A NULL library means the
 * program and then every global library. */
bool os_library_find(os_library *library, const char *name, void *slot);
/* From now on, the library's calls of signal() do nothing. */
void os_library_keep_off_signals(os_library *library);

#endif
