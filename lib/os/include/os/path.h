/* Paths, and files and folders by name. A function that returns an int gives 0 or an errno value.
 * On Windows, paths are UTF-8 and either kind of slash separates their parts. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OS_PATH_BYTES = 4096,
    OS_LONGEST_PATH = 4000 /* which leaves room for an ending */
};

/* A path by value. One that is too long is cut short. */
typedef struct os_path {
    char text[OS_PATH_BYTES];
} os_path;

/* An empty `folder` gives the name alone. */
os_path os_path_in(const char *folder, const char *name);
os_path os_path_with(const char *path, const char *ending);
/* "." for a bare name. */
os_path os_folder_of(const char *path);
/* Points into `path`, after its last separator. */
const char *os_base_name(const char *path);
bool os_is_absolute(const char *path);
/* Absolute and with links followed if there is such a file, and otherwise unchanged. */
os_path os_real_path(const char *path);

bool os_exists(const char *path);
bool os_is_folder(const char *path);
int os_check_writable(const char *path);
/* Whether these mean one file within a folder. Windows ignores their case. */
bool os_same_name(const char *name, const char *other);
/* The file need not exist yet. False if either is NULL. */
bool os_same_file(const char *path, const char *other);

/* Replaces any file at `to` in one step. */
int os_rename(const char *from, const char *to);
int os_remove(const char *path);
/* It must be empty. */
int os_remove_folder(const char *path);
/* Makes any missing parents too. After a failure, `failed` is the one that could not be made. */
int os_make_folders(const char *path, os_path *failed);

/* Visits each name but "." and "..", in no order, until a visit returns false. */
typedef bool os_visit_fn(void *context, const char *name);
int os_list_folder(const char *path, os_visit_fn *visit, void *context);

/* For large temporary files. */
os_path os_temporary_folder(void);
/* For names that no other run takes. */
uint32_t os_random_tag(void);
/* Text that changes when the machine restarts. It is empty where the system does not say. */
void os_boot_id(char *text, size_t size);

#endif
