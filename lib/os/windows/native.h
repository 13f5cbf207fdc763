/* Turns our paths, handles and errors into Windows' own, and back. */
#ifndef OS_NATIVE_H
#define OS_NATIVE_H

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <windows.h>

#include "os/file.h"
#include "os/path.h"

/* With room for the working folder. */
enum { OS_WIDE_LETTERS = 2 * OS_PATH_BYTES };

typedef struct os_wide {
    wchar_t text[OS_WIDE_LETTERS];
} os_wide;

/* Each of these two returns 0 or an errno value. */
int os_widen(const char *text, os_wide *wide);
/* Absolute, and in the form that may be longer than 260 letters. */
int os_native_path(const char *path, os_wide *native);
/* UTF-8. It is empty if that would be too long. */
os_path os_narrow(const wchar_t *text);
/* The same for a native path, which loses its prefix. */
os_path os_plain_path(const wchar_t *native);
/* A variable of the environment, which is empty if it is not set. */
os_path os_variable(const wchar_t *name);

/* For a call that returns nonzero or else sets the last error. */
int os_problem_unless(BOOL succeeded);
/* As CreateFile, but folders open too, and others may read, write, rename and remove the file. */
int os_open_native(const char *path, DWORD access, DWORD creation, DWORD flags, os_file *file);

/* Windows leaves the two low bits of a handle to us. This one marks the file under a stream. */
enum { OS_UNDER_STREAM = 1 };

static inline HANDLE handle_of(os_file file) {
    return (HANDLE)(file.handle & ~(intptr_t)OS_UNDER_STREAM);
}

#endif
