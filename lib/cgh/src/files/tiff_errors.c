#include "tiff_errors.h"

#include <pthread.h>
#include <stdio.h>
#include <tiffio.h>

static _Thread_local char first_error[256];

__attribute__((format(printf, 2, 0))) static void keep_error(const char *module, const char *format,
                                                             va_list arguments) {
    (void)module;
    if (!*first_error)
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

static void install_handlers(void) {
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(NULL);
}

void cgh_tiff_catch_errors(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    *first_error = '\0';
}

const char *cgh_tiff_error(void) {
    return *first_error ? first_error : "its data ends early";
}
