#include "program.h"

outcome run(const char *pattern, ...) {
    char command[4096];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(command, sizeof command, pattern, arguments);
    va_end(arguments);
    const int status = run_in_shell(format("(%s) >command.out 2>command.err", command));
    return (outcome){status, read_bytes("command.out", NULL), read_bytes("command.err", NULL)};
}

outcome check_exit(outcome result, int expected, const char *file, int line) {
    if (result.status != expected) {
        fprintf(stderr, "exit status %d, not %d: %s\n", result.status, expected, result.errors);
        _fail(file, line);
    }
    return result;
}
