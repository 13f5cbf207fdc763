#include "program.h"

#include <libgen.h>
#include <sys/wait.h>

outcome run(const char *pattern, ...) {
    char command[4096], own[4096];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(command, sizeof command, pattern, arguments);
    va_end(arguments);
    assert_non_null(realpath("/proc/self/exe", own));
    const int status =
        system(format("PATH='%s':$PATH; (%s) >command.out 2>command.err", dirname(own), command));
    return (outcome){WEXITSTATUS(status), read_bytes("command.out", NULL),
                     read_bytes("command.err", NULL)};
}

outcome check_exit(outcome result, int expected, const char *file, int line) {
    if (result.status != expected) {
        print_error("exit status %d, not %d: %s\n", result.status, expected, result.errors);
        _fail(file, line);
    }
    return result;
}
