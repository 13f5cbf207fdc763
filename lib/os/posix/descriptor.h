#ifndef OS_DESCRIPTOR_H
#define OS_DESCRIPTOR_H

#include <errno.h>

#include "os/file.h"

/* A handle is its descriptor plus one, so that zero means closed. */
static inline int descriptor_of(os_file file) {
    return (int)file.handle - 1;
}

static inline os_file file_of(int descriptor) {
    return (os_file){descriptor + 1};
}

/* For a call that returns 0 or else sets errno. */
static inline int problem_of(int result) {
    return result == 0 ? 0 : errno;
}

#endif
