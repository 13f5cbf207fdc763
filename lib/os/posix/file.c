#include "os/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "descriptor.h"

int os_open(const char *path, int flags, os_file *file) {
    const int native = O_CLOEXEC | (flags & OS_WRITE ? O_RDWR : O_RDONLY) |
                       (flags & OS_CREATE ? O_CREAT : 0) | (flags & OS_NEW ? O_CREAT | O_EXCL : 0) |
                       (flags & OS_TRUNCATE ? O_TRUNC : 0) | (flags & OS_NO_WAIT ? O_NONBLOCK : 0);
    *file = file_of(open(path, native, flags & OS_PRIVATE ? 0600 : 0666));
    if (!os_is_open(*file))
        return errno;
    if (flags & OS_UNNAMED)
        unlink(path);
    return 0;
}

int os_duplicate(os_file file, os_file *copy) {
    *copy = file_of(fcntl(descriptor_of(file), F_DUPFD_CLOEXEC, 0));
    return os_is_open(*copy) ? 0 : errno;
}

int os_close(os_file *file) {
    const int problem = os_is_open(*file) ? problem_of(close(descriptor_of(*file))) : 0;
    *file = (os_file){0};
    return problem;
}

static int transfer(int descriptor, int64_t offset, char *data, int64_t bytes, bool writes) {
    while (bytes > 0) {
        const ssize_t moved = writes ? pwrite(descriptor, data, (size_t)bytes, offset)
                                     : pread(descriptor, data, (size_t)bytes, offset);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return moved ? errno : EIO;
        data += moved;
        offset += moved;
        bytes -= moved;
    }
    return 0;
}

int os_read_at(os_file file, int64_t offset, void *data, int64_t bytes) {
    return transfer(descriptor_of(file), offset, data, bytes, false);
}

int os_write_at(os_file file, int64_t offset, const void *data, int64_t bytes) {
    return transfer(descriptor_of(file), offset, (char *)data, bytes, true);
}

int os_set_size(os_file file, int64_t bytes) {
    return problem_of(ftruncate(descriptor_of(file), bytes));
}

int os_claim_space(os_file file, int64_t bytes) {
    const int problem = bytes > 0 ? problem_of(fallocate(descriptor_of(file), 0, 0, bytes)) : 0;
    return problem == EOPNOTSUPP || problem == EINTR ? 0 : problem;
}

int os_sync(os_file file) {
    return problem_of(fdatasync(descriptor_of(file)));
}

int os_sync_path(const char *path) {
    os_file file;
    int problem = os_open(path, OS_READ, &file);
    problem = problem ? problem : problem_of(fsync(descriptor_of(file)));
    os_close(&file);
    return problem;
}

bool os_means_disk_full(int problem) {
    return problem == ENOSPC || problem == EDQUOT || problem == EFBIG;
}

static int take_facts(int result, const struct stat *found, os_facts *facts) {
    *facts = result != 0
                 ? (os_facts){0}
                 : (os_facts){.device = found->st_dev,
                              .inode = found->st_ino,
                              .bytes = found->st_size,
                              .disk_bytes = 512 * found->st_blocks,
                              .modified = (int64_t)((uint64_t)found->st_mtim.tv_sec * 1000000000 +
                                                    (uint64_t)found->st_mtim.tv_nsec),
                              .permissions = (int)(found->st_mode & 0777),
                              .is_regular = S_ISREG(found->st_mode),
                              .is_folder = S_ISDIR(found->st_mode)};
    return problem_of(result);
}

int os_facts_of(os_file file, os_facts *facts) {
    struct stat found;
    return take_facts(fstat(descriptor_of(file), &found), &found, facts);
}

int os_facts_at(const char *path, os_facts *facts) {
    struct stat found;
    return take_facts(stat(path, &found), &found, facts);
}

int os_copy_permissions(os_file file, const os_facts *other, bool stays_writable) {
    return problem_of(
        fchmod(descriptor_of(file), (mode_t)other->permissions | (stays_writable ? S_IWUSR : 0)));
}

int os_disk_of(const char *folder, os_disk *disk) {
    struct stat facts;
    struct statfs system;
    *disk = (os_disk){0};
    if (stat(folder, &facts) != 0 || statfs(folder, &system) != 0)
        return errno;
    /* A file system with no stated size reports no blocks. */
    *disk = (os_disk){
        .device = facts.st_dev,
        .free_bytes = system.f_blocks ? (double)system.f_bavail * (double)system.f_frsize : 0x1p62,
        .is_in_memory = system.f_type == TMPFS_MAGIC};
    return 0;
}

bool os_is_in_memory(os_file file) {
    struct statfs system;
    return fstatfs(descriptor_of(file), &system) == 0 && system.f_type == TMPFS_MAGIC;
}

/* Unlike flock, this always goes to an NFS server. Unlike F_SETLK, it holds between threads. */
int os_lock_file(os_file file, bool is_shared) {
    struct flock whole = {.l_type = is_shared ? F_RDLCK : F_WRLCK};
    const int problem = problem_of(fcntl(descriptor_of(file), F_OFD_SETLK, &whole));
    return problem == EAGAIN || problem == EACCES ? EBUSY : problem ? ENOLCK : 0;
}

FILE *os_open_stream(const char *path, int flags) {
    os_file file;
    FILE *stream = os_open(path, flags, &file) == 0 ? fdopen(descriptor_of(file), "rb") : NULL;
    const int problem = errno;
    if (!stream)
        os_close(&file);
    errno = problem;
    return stream;
}

os_file os_stream_file(FILE *stream) {
    return file_of(fileno(stream));
}

int64_t os_stream_offset(FILE *stream) {
    return ftello(stream);
}
