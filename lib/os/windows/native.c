#include "native.h"

#include <string.h>
#include <wchar.h>

static const wchar_t LONG_LOCAL[] = L"\\\\?\\", LONG_SHARE[] = L"\\\\?\\UNC\\",
                     DEVICE[] = L"\\\\.\\", SHARE[] = L"\\\\";

static bool starts_with(const wchar_t *text, const wchar_t *start) {
    return wcsncmp(text, start, wcslen(start)) == 0;
}

int os_widen(const char *text, os_wide *wide) {
    return os_problem_unless(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide->text, OS_WIDE_LETTERS));
}

int os_native_path(const char *path, os_wide *native) {
    os_wide given, full;
    const int problem = *path ? os_widen(path, &given) : ENOENT;
    if (problem)
        return problem;
    const DWORD room = OS_WIDE_LETTERS - (DWORD)wcslen(LONG_SHARE),
                length = GetFullPathNameW(given.text, room, full.text, NULL);
    if (length == 0 || length >= room)
        return length ? ENAMETOOLONG : os_problem_unless(FALSE);
    const bool has_prefix = starts_with(full.text, LONG_LOCAL) || starts_with(full.text, DEVICE),
               is_shared = !has_prefix && starts_with(full.text, SHARE);
    wcscpy(native->text, has_prefix ? L"" : is_shared ? LONG_SHARE : LONG_LOCAL);
    wcscat(native->text, full.text + (is_shared ? wcslen(SHARE) : 0));
    return 0;
}

os_path os_narrow(const wchar_t *text) {
    os_path narrow;
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow.text, OS_PATH_BYTES, NULL, NULL))
        *narrow.text = '\0';
    return narrow;
}

os_path os_plain_path(const wchar_t *native) {
    if (starts_with(native, LONG_SHARE))
        return os_path_in("\\\\", os_narrow(native + wcslen(LONG_SHARE)).text);
    return os_narrow(native + (starts_with(native, LONG_LOCAL) ? wcslen(LONG_LOCAL) : 0));
}

os_path os_variable(const wchar_t *name) {
    os_wide value;
    const DWORD length = GetEnvironmentVariableW(name, value.text, OS_WIDE_LETTERS);
    return os_narrow(length > 0 && length < OS_WIDE_LETTERS ? value.text : L"");
}

int os_problem_unless(BOOL succeeded) {
    if (succeeded)
        return 0;
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case 1295: /* ERROR_DISK_QUOTA_EXCEEDED, which MinGW lacks */
        return ENOSPC;
    case ERROR_FILE_TOO_LARGE:
        return EFBIG;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
    case ERROR_NO_SYSTEM_RESOURCES:
        return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER:
        return EINVAL;
    default:
        return EIO;
    }
}

int os_open_native(const char *path, DWORD access, DWORD creation, DWORD flags, os_file *file) {
    *file = (os_file){0};
    os_wide native;
    const int problem = os_native_path(path, &native);
    if (problem)
        return problem;
    HANDLE handle =
        CreateFileW(native.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, creation, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle != INVALID_HANDLE_VALUE)
        file->handle = (intptr_t)handle;
    return os_problem_unless(os_is_open(*file));
}
