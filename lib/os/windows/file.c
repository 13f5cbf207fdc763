#include "os/file.h"

#include <fcntl.h>
#include <io.h>

#include "native.h"
#include "os/thread.h"

enum { OWNER_WRITES = 0200 };

/* A new file takes its folder's permissions, so OS_PRIVATE adds nothing. Opening never waits. */
int os_open(const char *path, int flags, os_file *file) {
    const bool truncates = flags & OS_TRUNCATE;
    const DWORD creation = flags & OS_NEW      ? CREATE_NEW
                           : flags & OS_CREATE ? (truncates ? CREATE_ALWAYS : OPEN_ALWAYS)
                           : truncates         ? TRUNCATE_EXISTING
                                               : OPEN_EXISTING;
    return os_open_native(path, GENERIC_READ | (flags & OS_WRITE ? GENERIC_WRITE : 0), creation,
                          flags & OS_UNNAMED ? FILE_FLAG_DELETE_ON_CLOSE : 0, file);
}

int os_duplicate(os_file file, os_file *copy) {
    HANDLE process = GetCurrentProcess(), handle = NULL;
    const int problem = os_problem_unless(DuplicateHandle(
        process, handle_of(file), process, &handle, 0, FALSE, DUPLICATE_SAME_ACCESS));
    *copy = (os_file){problem ? 0 : (intptr_t)handle | (file.handle & OS_UNDER_STREAM)};
    return problem;
}

int os_close(os_file *file) {
    const int problem = os_is_open(*file) ? os_problem_unless(CloseHandle(handle_of(*file))) : 0;
    *file = (os_file){0};
    return problem;
}

static OVERLAPPED place_at(int64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static int transfer(HANDLE file, int64_t offset, char *data, int64_t bytes, bool writes) {
    enum { MOST_BYTES = 16 << 20 }; /* network drives refuse much larger pieces */
    if (offset < 0)
        return EINVAL; /* -1 would mean the end of the file */
    while (bytes > 0) {
        OVERLAPPED place = place_at(offset);
        DWORD moved, wanted = (DWORD)(bytes < MOST_BYTES ? bytes : MOST_BYTES);
        const int problem =
            os_problem_unless(writes ? WriteFile(file, data, wanted, &moved, &place)
                                     : ReadFile(file, data, wanted, &moved, &place));
        if (problem || moved == 0)
            return problem ? problem : EIO;
        data += moved;
        offset += moved;
        bytes -= moved;
    }
    return 0;
}

/* Reading at an offset moves the file's position, which a stream needs back. */
static int read_under_stream(HANDLE file, int64_t offset, void *data, int64_t bytes) {
    enum { LOCKS = 61 };
    static os_mutex locks[LOCKS];
    os_mutex *lock = &locks[(uintptr_t)file % LOCKS];
    LARGE_INTEGER position;
    os_lock(lock);
    int problem =
        os_problem_unless(SetFilePointerEx(file, (LARGE_INTEGER){0}, &position, FILE_CURRENT));
    if (!problem) {
        problem = transfer(file, offset, data, bytes, false);
        SetFilePointerEx(file, position, NULL, FILE_BEGIN);
    }
    os_unlock(lock);
    return problem;
}

int os_read_at(os_file file, int64_t offset, void *data, int64_t bytes) {
    return file.handle & OS_UNDER_STREAM ? read_under_stream(handle_of(file), offset, data, bytes)
                                         : transfer(handle_of(file), offset, data, bytes, false);
}

int os_write_at(os_file file, int64_t offset, const void *data, int64_t bytes) {
    return transfer(handle_of(file), offset, (char *)data, bytes, true);
}

int os_set_size(os_file file, int64_t bytes) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = bytes};
    return os_problem_unless(
        SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end));
}

/* A file has no holes unless it asks for them, so its size is its claim. */
int os_claim_space(os_file file, int64_t bytes) {
    os_facts facts;
    const int problem = os_facts_of(file, &facts);
    return problem || facts.bytes >= bytes ? problem : os_set_size(file, bytes);
}

int os_sync(os_file file) {
    return os_problem_unless(FlushFileBuffers(handle_of(file)));
}

int os_sync_path(const char *path) {
    os_file file;
    int problem = os_open(path, OS_WRITE, &file);
    problem = problem ? problem : os_sync(file);
    os_close(&file);
    return os_is_folder(path) ? 0 : problem; /* only some file systems can flush a folder */
}

bool os_means_disk_full(int problem) {
    return problem == ENOSPC || problem == EFBIG;
}

int os_facts_of(os_file file, os_facts *facts) {
    *facts = (os_facts){0};
    HANDLE handle = handle_of(file);
    const DWORD type = GetFileType(handle);
    if (type != FILE_TYPE_DISK)
        return type == FILE_TYPE_UNKNOWN ? EBADF : 0;
    BY_HANDLE_FILE_INFORMATION found;
    FILE_STANDARD_INFO sizes;
    if (!GetFileInformationByHandle(handle, &found) ||
        !GetFileInformationByHandleEx(handle, FileStandardInfo, &sizes, sizeof sizes))
        return os_problem_unless(FALSE);
    const FILETIME time = found.ftLastWriteTime;
    *facts = (os_facts){
        .device = found.dwVolumeSerialNumber,
        .inode = (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow,
        .bytes = sizes.EndOfFile.QuadPart,
        .disk_bytes = sizes.AllocationSize.QuadPart,
        .modified = (int64_t)(100 * ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime)),
        .permissions = found.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0 : OWNER_WRITES,
        .is_regular = !sizes.Directory,
        .is_folder = sizes.Directory};
    return 0;
}

int os_facts_at(const char *path, os_facts *facts) {
    *facts = (os_facts){0};
    os_file file;
    int problem = os_open_native(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0, &file);
    problem = problem ? problem : os_facts_of(file, facts);
    os_close(&file);
    return problem;
}

int os_copy_permissions(os_file file, const os_facts *other, bool stays_writable) {
    FILE_BASIC_INFO read_only = {.FileAttributes = FILE_ATTRIBUTE_READONLY};
    return os_problem_unless(
        stays_writable || other->permissions & OWNER_WRITES ||
        SetFileInformationByHandle(handle_of(file), FileBasicInfo, &read_only, sizeof read_only));
}

int os_disk_of(const char *folder, os_disk *disk) {
    *disk = (os_disk){0};
    os_facts facts;
    os_wide native;
    ULARGE_INTEGER room;
    int problem = os_facts_at(folder, &facts);
    /* The name of a network's share has to end in a separator. */
    problem = problem ? problem : os_native_path(os_path_in(folder, "./").text, &native);
    problem =
        problem ? problem : os_problem_unless(GetDiskFreeSpaceExW(native.text, &room, NULL, NULL));
    if (!problem)
        *disk = (os_disk){.device = facts.device, .free_bytes = (double)room.QuadPart};
    return problem;
}

bool os_is_in_memory(os_file file) {
    (void)file;
    return false;
}

/* Locks bar reading and writing, so ours lie beyond any contents. Windows cannot change a lock in
 * one step, and the second byte keeps others out while we drop it and take it again. */
static const int64_t LOCKED_BYTE = INT64_C(1) << 62, GUARD_BYTE = (INT64_C(1) << 62) + 1;

static bool lock_byte(os_file file, int64_t byte, DWORD flags) {
    OVERLAPPED place = place_at(byte);
    return LockFileEx(handle_of(file), flags, 0, 1, 0, &place);
}

static bool unlock_byte(os_file file, int64_t byte) {
    OVERLAPPED place = place_at(byte);
    return UnlockFileEx(handle_of(file), 0, 1, 0, &place);
}

int os_lock_file(os_file file, bool is_shared) {
    if (!lock_byte(file, GUARD_BYTE, LOCKFILE_EXCLUSIVE_LOCK))
        return ENOLCK;
    const bool was_locked = unlock_byte(file, LOCKED_BYTE),
               is_locked =
                   lock_byte(file, LOCKED_BYTE,
                             LOCKFILE_FAIL_IMMEDIATELY | (is_shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK));
    if (was_locked && !is_locked)
        lock_byte(file, LOCKED_BYTE, LOCKFILE_FAIL_IMMEDIATELY);
    unlock_byte(file, GUARD_BYTE);
    return is_locked ? 0 : EBUSY;
}

FILE *os_open_stream(const char *path, int flags) {
    os_file file;
    const int problem = os_open(path, flags, &file);
    if (problem) {
        errno = problem;
        return NULL;
    }
    const int descriptor = _open_osfhandle(file.handle, _O_RDONLY | _O_NOINHERIT);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, "rb");
    if (descriptor < 0)
        os_close(&file);
    else if (!stream)
        _close(descriptor);
    return stream;
}

os_file os_stream_file(FILE *stream) {
    return (os_file){_get_osfhandle(_fileno(stream)) | OS_UNDER_STREAM};
}

int64_t os_stream_offset(FILE *stream) {
    return ftello64(stream);
}
