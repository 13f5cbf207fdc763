/* Whole reads and writes, and what the file system says about a path. */
#ifndef CGH_DISK_H
#define CGH_DISK_H

#include "base/base.h"

/* Each returns 0 or an errno. A file that ends early is EIO. */
int cgh_read_at(int descriptor, int64_t offset, void *data, int64_t bytes);
int cgh_write_at(int descriptor, int64_t offset, const void *data, int64_t bytes);
/* Sets the size and, on a disk that can, claims the space. */
int cgh_set_file_size(int descriptor, int64_t bytes);

/* "PATH: cannot write: CAUSE", as CGH_NO_ROOM where the cause is a full disk. */
cgh_status cgh_write_failure(const char *path, int problem, cgh_error *error);

typedef struct cgh_disk {
    uint64_t device;
    double free_bytes;
    bool is_in_memory; /* as tmpfs is */
} cgh_disk;

/* False, with errno set, if the folder cannot be reached. */
bool cgh_disk_of(const char *folder, cgh_disk *disk);
bool cgh_is_in_memory(int descriptor);

enum { CGH_LONGEST_PATH = 4000 }; /* which leaves room for an ending */

typedef struct cgh_path {
    char text[4096];
} cgh_path;

cgh_path cgh_folder_of(const char *path);
cgh_path cgh_path_in(const char *folder, const char *name);
cgh_path cgh_path_with(const char *path, const char *ending);
/* With links followed, if there is such a file. */
cgh_path cgh_real_path(const char *path);
/* For names that no other run takes. */
uint32_t cgh_random_tag(void);
/* Where an output waits until it is whole. A link keeps pointing at the output. */
cgh_path cgh_partial_path(const char *path, uint32_t tag);
/* With any parents that are missing. */
cgh_status cgh_make_folder(const char *path, cgh_error *error);
/* The file need not exist yet. False if either is NULL. */
bool cgh_same_file(const char *path, const char *other);

#endif
