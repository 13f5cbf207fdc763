/* Open files. A function that returns an int gives 0 or an errno value, unless it says otherwise.
 */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* All zeros is a closed file. */
typedef struct os_file {
    intptr_t handle;
} os_file;

static inline bool os_is_open(os_file file) {
    return file.handle != 0;
}

enum {
    OS_READ = 0,
    OS_WRITE = 1 << 0,    /* as well as read */
    OS_CREATE = 1 << 1,   /* if it is missing */
    OS_NEW = 1 << 2,      /* create it, and fail if it exists */
    OS_TRUNCATE = 1 << 3, /* discard its contents */
    OS_PRIVATE = 1 << 4,  /* a file that this creates is for this user alone */
    OS_UNNAMED = 1 << 5,  /* it cannot outlive the process */
    OS_NO_WAIT = 1 << 6   /* do not wait for the other end of a pipe */
};

/* After a failure the file is closed. */
int os_open(const char *path, int flags, os_file *file);
/* A second handle on the same file, whatever has become of its name. */
int os_duplicate(os_file file, os_file *copy);
/* Accepts a closed file. Closing can meet the last errors of writing. */
int os_close(os_file *file);

/* Both move every byte, and any number of threads may call them. A file that ends early is EIO. */
int os_read_at(os_file file, int64_t offset, void *data, int64_t bytes);
int os_write_at(os_file file, int64_t offset, const void *data, int64_t bytes);
int os_set_size(os_file file, int64_t bytes);
/* Takes the disk space for the first `bytes` now, on a file system that can. */
int os_claim_space(os_file file, int64_t bytes);
/* Waits until the contents are on the disk. */
int os_sync(os_file file);
/* The same for a file that is not open here, or for the names in a folder. */
int os_sync_path(const char *path);
/* Whether an errno value says that a disk, a quota or a limit on file size has run out. */
bool os_means_disk_full(int problem);

typedef struct os_facts {
    uint64_t device, inode; /* together they identify the file */
    int64_t bytes;
    int64_t disk_bytes; /* which are fewer if the file has holes */
    int64_t modified;   /* nanoseconds, from any origin */
    int permissions;
    bool is_regular, is_folder;
} os_facts;

/* After a failure the facts are all zeros. Links are followed. */
int os_facts_of(os_file file, os_facts *facts);
int os_facts_at(const char *path, os_facts *facts);
/* Gives the file the permissions of another. With `stays_writable` its owner may still write. */
int os_copy_permissions(os_file file, const os_facts *other, bool stays_writable);

typedef struct os_disk {
    uint64_t device;
    double free_bytes;
    bool is_in_memory; /* as tmpfs is */
} os_disk;

/* After a failure the disk is all zeros. */
int os_disk_of(const char *folder, os_disk *disk);
bool os_is_in_memory(os_file file);

/* Locks a file that is open for writing, or changes its lock, until it is closed. The lock holds
 * between the nodes of a network too. EBUSY means that another's is in the way, and ENOLCK that the
 * file system has none. */
int os_lock_file(os_file file, bool is_shared);

/* As fopen with "rb": NULL, with errno set, after a failure. `flags` is 0 or OS_NO_WAIT. */
FILE *os_open_stream(const char *path, int flags);
/* The file under a stream. It belongs to the stream, so do not close it. */
os_file os_stream_file(FILE *stream);
/* As ftell, in 64 bits. */
int64_t os_stream_offset(FILE *stream);

#endif
