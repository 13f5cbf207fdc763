#include "tiff_open.h"

#include <string.h>

#include "os/thread.h"

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    cgh_tiff_file *file = handle;
    const int64_t origin = whence == SEEK_SET   ? 0
                           : whence == SEEK_CUR ? file->position
                                                : file->size;
    file->position = (int64_t)((toff_t)origin + offset);
    return (toff_t)file->position;
}

static toff_t size_of(thandle_t handle) {
    return (toff_t)((cgh_tiff_file *)handle)->size;
}

static int leave_open(thandle_t handle) {
    (void)handle;
    return 0;
}

OS_PRINTF(4, 0)
static int keep_error(TIFF *tiff, void *handle, const char *module, const char *format,
                      va_list arguments) {
    (void)tiff, (void)module;
    cgh_tiff_file *file = handle;
    if (!*file->problem.message)
        cgh_format_message(&file->problem, format, arguments);
    return 1;
}

/* These codecs only warn of damaged data, and make up the pixels. Other warnings are about tags. */
OS_PRINTF(4, 0)
static int keep_damage(TIFF *tiff, void *handle, const char *module, const char *format,
                       va_list arguments) {
    static const char *const codecs[] = {"JPEGLib", "Fax3Decode", "Fax4Decode", "PackBitsDecode"};
    for (int i = 0; module && i < CGH_COUNT(codecs); i++)
        if (strncmp(module, codecs[i], strlen(codecs[i])) == 0)
            keep_error(tiff, handle, module, format, arguments);
    return 1;
}

#if TIFFLIB_VERSION >= 20221213

TIFF *cgh_tiff_open(cgh_tiff_file *file, const char *mode, TIFFReadWriteProc read,
                    TIFFReadWriteProc write) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_damage, file);
    TIFF *tiff = TIFFClientOpenExt("TIFF", mode, file, read, write, seek, leave_open, size_of, NULL,
                                   NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

void cgh_tiff_close(TIFF *tiff) {
    if (tiff)
        TIFFClose(tiff);
}

#else

/* Before 4.5, libtiff has only the process's handlers. Ours stand in while any file of ours is
 * open, and pass on what happens on other threads. */
static struct {
    os_mutex lock;
    int open_files;
    TIFFErrorHandler errors, warnings;
} host;
static _Thread_local cgh_tiff_file *open_here;

OS_PRINTF(2, 0) static void on_error(const char *module, const char *format, va_list arguments) {
    if (open_here)
        keep_error(NULL, open_here, module, format, arguments);
    else if (host.errors)
        host.errors(module, format, arguments);
}

OS_PRINTF(2, 0) static void on_warning(const char *module, const char *format, va_list arguments) {
    if (open_here)
        keep_damage(NULL, open_here, module, format, arguments);
    else if (host.warnings)
        host.warnings(module, format, arguments);
}

TIFF *cgh_tiff_open(cgh_tiff_file *file, const char *mode, TIFFReadWriteProc read,
                    TIFFReadWriteProc write) {
    os_lock(&host.lock);
    if (host.open_files++ == 0) {
        host.errors = TIFFSetErrorHandler(on_error);
        host.warnings = TIFFSetWarningHandler(on_warning);
    }
    os_unlock(&host.lock);
    open_here = file;
    return TIFFClientOpen("TIFF", mode, file, read, write, seek, leave_open, size_of, NULL, NULL);
}

void cgh_tiff_close(TIFF *tiff) {
    if (tiff)
        TIFFClose(tiff);
    open_here = NULL;
    os_lock(&host.lock);
    if (--host.open_files == 0) {
        TIFFSetErrorHandler(host.errors);
        TIFFSetWarningHandler(host.warnings);
    }
    os_unlock(&host.lock);
}

#endif
