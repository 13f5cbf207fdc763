#include "shell.h"

#include <ftw.h>
#include <libgen.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

int run_in_shell(const char *command) {
    char own[4096];
    assert_non_null(realpath("/proc/self/exe", own));
    const char *folder = dirname(own);
    const int status = system(format("PATH='%s/emulated:%s':$PATH; %s", folder, folder, command));
    return WEXITSTATUS(status);
}

const char *working_folder(void) {
    return getcwd(scratch(4096, 1), 4096);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
