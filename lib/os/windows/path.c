#define _CRT_RAND_S
#include "os/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "native.h"

#include <winternl.h>

static bool is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

static size_t drive_bytes(const char *path) {
    return isalpha((unsigned char)*path) && path[1] == ':' ? 2 : 0;
}

const char *os_base_name(const char *path) {
    const char *start = path + drive_bytes(path), *name = path + strlen(path);
    while (name > start && !is_separator(name[-1]))
        name--;
    return name;
}

/* Keeps the one that makes a root. */
static void drop_last_separators(char *path) {
    const size_t root = drive_bytes(path) + 1;
    for (size_t end = strlen(path); end > root && is_separator(path[end - 1]);)
        path[--end] = '\0';
}

os_path os_folder_of(const char *path) {
    os_path folder = os_path_in("", path);
    drop_last_separators(folder.text);
    *(char *)os_base_name(folder.text) = '\0';
    drop_last_separators(folder.text);
    return *folder.text ? folder : os_path_in("", ".");
}

/* "C:name" and "\name" count, since no folder can be put before them. */
bool os_is_absolute(const char *path) {
    return is_separator(*path) || drive_bytes(path);
}

os_path os_real_path(const char *path) {
    os_file file;
    if (os_open_native(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0, &file) != 0)
        return os_path_with(path, "");
    os_wide real;
    const DWORD length = GetFinalPathNameByHandleW(handle_of(file), real.text, OS_WIDE_LETTERS, 0);
    os_close(&file);
    if (length == 0 || length >= OS_WIDE_LETTERS) /* some drivers of disks do not say */
        os_native_path(path, &real);
    const os_path plain = os_plain_path(real.text);
    return *plain.text ? plain : os_path_with(path, "");
}

bool os_exists(const char *path) {
    os_facts facts;
    return os_facts_at(path, &facts) == 0;
}

int os_check_writable(const char *path) {
    os_file file;
    const int problem = os_open_native(path, FILE_WRITE_DATA, OPEN_EXISTING, 0, &file);
    os_close(&file);
    /* Windows drops a last dot from a path without looking at what comes before it. */
    return !problem && strcmp(os_base_name(path), ".") == 0 && !os_is_folder(path) ? ENOTDIR
                                                                                   : problem;
}

bool os_same_name(const char *name, const char *other) {
    os_wide a, b;
    return os_widen(name, &a) == 0 && os_widen(other, &b) == 0 &&
           CompareStringOrdinal(a.text, -1, b.text, -1, TRUE) == CSTR_EQUAL;
}

/* Windows neither replaces nor removes a read-only file. */
static bool clear_read_only(const wchar_t *path) {
    const DWORD attributes = GetFileAttributesW(path);
    return (attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) ==
               FILE_ATTRIBUTE_READONLY &&
           SetFileAttributesW(path, attributes & ~(DWORD)FILE_ATTRIBUTE_READONLY);
}

/* Virus scanners and indexers hold a new file for a moment, so a refusal is tried again. Only
 * ReplaceFile, which takes two steps, replaces a file that a reader still has open. */
int os_rename(const char *from, const char *to) {
    enum { MOST_TRIES = 20, PAUSE_MILLISECONDS = 100 };
    os_wide source, target;
    int problem = os_native_path(from, &source);
    if (problem || (problem = os_native_path(to, &target)))
        return problem;
    const bool was_read_only = clear_read_only(target.text);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        problem =
            os_problem_unless(MoveFileExW(source.text, target.text, MOVEFILE_REPLACE_EXISTING));
        if (problem != EACCES)
            break;
        if (ReplaceFileW(target.text, source.text, NULL, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL,
                         NULL))
            return 0;
        Sleep(PAUSE_MILLISECONDS);
    }
    if (problem && was_read_only)
        SetFileAttributesW(target.text, FILE_ATTRIBUTE_READONLY);
    return problem;
}

int os_remove(const char *path) {
    os_wide native;
    const int problem = os_native_path(path, &native);
    if (problem)
        return problem;
    clear_read_only(native.text);
    return os_problem_unless(DeleteFileW(native.text));
}

int os_remove_folder(const char *path) {
    os_wide native;
    const int problem = os_native_path(path, &native);
    return problem ? problem : os_problem_unless(RemoveDirectoryW(native.text));
}

/* From the inside out, since a drive or a server at the start of a path cannot be made. */
int os_make_folders(const char *path, os_path *failed) {
    *failed = os_path_in("", path);
    while (!os_exists(path)) {
        for (os_path parent = os_folder_of(failed->text);
             !os_exists(parent.text) && strlen(parent.text) < strlen(failed->text);
             parent = os_folder_of(parent.text))
            *failed = parent;
        os_wide native;
        int problem = os_native_path(failed->text, &native);
        problem = problem ? problem : os_problem_unless(CreateDirectoryW(native.text, NULL));
        if (!os_exists(failed->text))
            return problem ? problem : EACCES;
        *failed = os_path_in("", path);
    }
    return 0;
}

int os_list_folder(const char *path, os_visit_fn *visit, void *context) {
    os_wide pattern;
    const int problem = *path ? os_native_path(os_path_in(path, "*").text, &pattern) : ENOENT;
    if (problem)
        return problem;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    if (search == INVALID_HANDLE_VALUE) /* the root of an empty drive has not even the dots */
        return os_problem_unless(GetLastError() == ERROR_FILE_NOT_FOUND && os_is_folder(path));
    bool goes_on;
    do {
        goes_on = wcscmp(entry.cFileName, L".") == 0 || wcscmp(entry.cFileName, L"..") == 0 ||
                  visit(context, os_narrow(entry.cFileName).text);
    } while (goes_on && FindNextFileW(search, &entry));
    const int last = os_problem_unless(!goes_on || GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(search);
    return last;
}

os_path os_temporary_folder(void) {
    os_wide folder;
    return os_narrow(GetTempPathW(OS_WIDE_LETTERS, folder.text) ? folder.text : L".");
}

uint32_t os_random_tag(void) {
    uint32_t tag;
    return rand_s(&tag) == 0 ? tag : GetCurrentProcessId();
}

/* The time of the start moves when the clock is set, and the bias says by how much. */
void os_boot_id(char *text, size_t size) {
    struct {
        unsigned long long started, now, zone_bias, zone, start_bias, sleep_bias;
    } times;
    memset(text, 0, size);
    if (NtQuerySystemInformation(SystemTimeOfDayInformation, &times, sizeof times, NULL) == 0)
        snprintf(text, size, "%llx", times.started - times.start_bias);
}
