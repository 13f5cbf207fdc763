/* The part of BSD's err.h that the tools and the tests use. */
#ifndef OS_ERR_H
#define OS_ERR_H

#include "os/text.h"

OS_PRINTF(2, 3) _Noreturn void err(int status, const char *format, ...);
OS_PRINTF(2, 3) _Noreturn void errx(int status, const char *format, ...);
OS_PRINTF(1, 2) void warnx(const char *format, ...);

#endif
