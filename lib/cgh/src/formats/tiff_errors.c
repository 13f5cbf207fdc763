#include "tiff_errors.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#include "os/thread.h"

static _Thread_local char first_error[256];

__attribute__((format(printf, 2, 0))) static void keep_error(const char *module, const char *format,
                                                             va_list arguments) {
    (void)module;
    if (!*first_error)
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

/* These codecs only warn of damaged data, and make up the pixels. Other warnings are about tags. */
__attribute__((format(printf, 2, 0))) static void
keep_damage(const char *module, const char *format, va_list arguments) {
    static const char *const codecs[] = {"JPEGLib", "Fax3Decode", "Fax4Decode", "PackBitsDecode"};
    for (size_t i = 0; module && i < sizeof codecs / sizeof *codecs; i++)
        if (strncmp(module, codecs[i], strlen(codecs[i])) == 0)
            keep_error(module, format, arguments);
}

static void install_handlers(void) {
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(keep_damage);
}

void cgh_tiff_catch_errors(void) {
    static os_once once;
    os_run_once(&once, install_handlers);
    *first_error = '\0';
}

bool cgh_tiff_has_error(void) {
    return *first_error;
}

const char *cgh_tiff_error(void) {
    return *first_error ? first_error : "its data ends early";
}
