#include "os/program.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "native.h"
#include "os/text.h"

/* The C library's own splitting of the command line, which no public header declares. */
int __wgetmainargs(int *count, wchar_t ***arguments, wchar_t ***environment, int expands_wildcards,
                   int *new_mode);

static UINT earlier_code_page;

/* The console outlives us. */
static void restore_console(void) {
    fflush(NULL);
    if (earlier_code_page)
        SetConsoleOutputCP(earlier_code_page);
}

static char *argument_of(const wchar_t *wide) {
    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc((size_t)bytes);
    if (!text || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, bytes, NULL, NULL))
        abort();
    return text;
}

void os_start_program(int *argc, char ***argv) {
    wchar_t **wide, **environment;
    if (__wgetmainargs(argc, &wide, &environment, true, &(int){0}) != 0 ||
        !(*argv = calloc((size_t)*argc + 1, sizeof **argv)))
        abort();
    for (int i = 0; i < *argc; i++)
        (*argv)[i] = argument_of(wide[i]);
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* Without a buffer, the bytes of one letter would reach the console apart. */
    setvbuf(stderr, NULL, _IOFBF, OS_PATH_BYTES);
}

char *os_program_name(void) {
    static os_path name;
    os_wide path = {L""};
    if (!*name.text && GetModuleFileNameW(NULL, path.text, OS_WIDE_LETTERS)) {
        name = os_path_in("", os_base_name(os_narrow(path.text).text));
        char *extension = strrchr(name.text, '.');
        if (extension)
            *extension = '\0';
    }
    return name.text;
}

/* A console that cannot take a terminal's escape codes does not count. */
bool os_stderr_is_terminal(void) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

const char *os_cache_folder(const char *name) {
    static os_path folder;
    os_path cache = os_variable(L"XDG_CACHE_HOME"), failed;
    if (!*cache.text)
        cache = os_variable(L"LOCALAPPDATA");
    folder = os_path_in(cache.text, name);
    return *cache.text && os_make_folders(folder.text, &failed) == 0 &&
                   os_check_writable(folder.text) == 0
               ? folder.text
               : NULL;
}

static atomic_bool is_asked_to_stop;

/* This runs on a thread of its own, and returning FALSE ends the program. */
static BOOL WINAPI on_request(DWORD event) {
    const bool is_first = !atomic_exchange(&is_asked_to_stop, true);
    /* When the window closes, Windows ends us as soon as we return, or after five seconds. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return is_first;
}

void os_catch_stop_requests(void) {
    SetConsoleCtrlHandler(on_request, TRUE);
}

bool os_stop_is_requested(void) {
    return is_asked_to_stop;
}

void os_obey_stop_request(void) {
    if (is_asked_to_stop)
        exit((int)STATUS_CONTROL_C_EXIT);
}

/* The heap does so already, for blocks of 1 MiB or more. */
void os_return_freed_memory(void) {
}

/* Only MPI's ranks need it. */
void os_delay_failing_exit(int seconds) {
    (void)seconds;
}
