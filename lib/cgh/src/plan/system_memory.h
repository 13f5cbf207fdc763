/* What Linux says about memory, in bytes. A successful allocation says nothing. */
#ifndef CGH_SYSTEM_MEMORY_H
#define CGH_SYSTEM_MEMORY_H

/* What the process may still take, within the machine and every control group above it.
 * `root` is put before /proc and /sys; it is "" except in tests. */
double cgh_available_memory(const char *root);

double cgh_peak_resident_memory(void);

#endif
