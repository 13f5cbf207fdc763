#include <err.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/program.h"

OS_PRINTF(2, 0) static void complain(const char *cause, const char *format, va_list arguments) {
    fprintf(stderr, "%s: ", os_program_name());
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", *cause ? ": " : "", cause);
    fflush(stderr);
}

void err(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(strerror(errno), format, arguments);
    va_end(arguments);
    exit(status);
}

void errx(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("", format, arguments);
    va_end(arguments);
    exit(status);
}

void warnx(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("", format, arguments);
    va_end(arguments);
}
