#include "os/library.h"

#include <string.h>

#include "native.h"

static _Thread_local DWORD last_error;

/* The program or DLL that holds this code. */
static os_path own_folder(void) {
    HMODULE module = NULL;
    os_wide path = {L""};
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       L"any address in it", &module);
    GetModuleFileNameW(module, path.text, OS_WIDE_LETTERS);
    return os_folder_of(os_narrow(path.text).text);
}

/* It looks beside us and then in the system's folders, and never in the working folder. Each
 * library names those that it needs, so none is global. */
os_library *os_library_load(const char *name, bool is_global) {
    (void)is_global;
    const os_path beside = os_path_in(own_folder().text, name);
    os_wide wide;
    const int problem =
        os_exists(beside.text) ? os_native_path(beside.text, &wide) : os_widen(name, &wide);
    HMODULE library =
        problem ? NULL : LoadLibraryExW(wide.text, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    last_error = GetLastError();
    return (os_library *)library;
}

const char *os_library_error(void) {
    static _Thread_local os_path message;
    os_wide wide = {L""};
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, last_error, 0, wide.text, OS_WIDE_LETTERS, NULL);
    message = os_narrow(wide.text);
    return message.text;
}

bool os_library_find(os_library *library, const char *name, void *slot) {
    const FARPROC address =
        GetProcAddress(library ? (HMODULE)library : GetModuleHandleW(NULL), name);
    if (address)
        memcpy(slot, &address, sizeof address);
    return address;
}

/* Only the GPU code needs it. */
void os_library_keep_off_signals(os_library *library) {
    (void)library;
}
