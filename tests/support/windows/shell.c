#include "shell.h"

#include <err.h>

#include "check.h"
#include "native.h"
#include "os/library.h"

/* Wine's drive Z is Linux's root. */
static const char *linux_path(const wchar_t *path) {
    char *text = format("%s", os_narrow(path).text);
    if (strncmp(text, "Z:", 2) != 0)
        errx(EXIT_FAILURE, "%s: the tests run under Wine, on its drive Z", text);
    for (char *slash = text; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return text + 2;
}

const char *working_folder(void) {
    os_wide folder;
    GetCurrentDirectoryW(OS_WIDE_LETTERS, folder.text);
    return linux_path(folder.text);
}

int run_in_shell(const char *command) {
    os_wide own;
    GetModuleFileNameW(NULL, own.text, OS_WIDE_LETTERS);
    /* The variables that the test has set do not reach Linux by themselves. */
    const char *simd = getenv("HIFFT_SIMD"),
               *line =
                   format("cd '%s'; export XDG_CACHE_HOME='%s' %s%s; PATH='%s/emulated':$PATH; %s",
                          working_folder(), getenv("XDG_CACHE_HOME"), simd ? "HIFFT_SIMD=" : "",
                          simd ? simd : "", os_folder_of(linux_path(own.text)).text, command);
    int (*spawn)(const char *const *words, int waits) = NULL;
    assert_true(os_library_find(os_library_load("ntdll", false), "__wine_unix_spawnvp", &spawn));
    return spawn((const char *[]){"/bin/sh", "-c", line, NULL}, true);
}

void remove_tree(const char *path) {
    run_in_shell(format("rm -rf '%s'", path));
}
