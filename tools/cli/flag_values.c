#include "flag_values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "launch.h"
#include "os/program.h"
#include "os/text.h"

// NOLINTNEXTLINE(readability-non-const-parameter): argp's signature
static error_t parse_help(int key, char *text, struct argp_state *state) {
    (void)text;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = state->input;
    else if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void parse_command_line(const struct argp *parser, int argc, char **argv, void *input) {
    static const struct argp_option help[] = {{.key = 'h', .flags = OPTION_HIDDEN}, {0}};
    const struct argp_child children[] = {{.argp = parser}, {0}};
    const struct argp whole = {.options = help, .parser = parse_help, .children = children};
    argp_err_exit_status = EXIT_USAGE;
    os_start_program(&argc, &argv);
    argv[0] = os_program_name();
    if (argp_parse(&whole, argc, argv, 0, NULL, input) != 0)
        exit(EXIT_USAGE);
}

void refuse_foreign_launcher(const struct argp_state *state) {
    const char *variable = foreign_launcher();
    if (variable)
        argp_failure(state, EXIT_USAGE, 0,
                     "%s shows several tasks, and each would do the whole job. Only Open MPI's "
                     "mpirun spreads one hologram, and --shard divides a batch. If each task has a "
                     "job of its own, start it with env -u %s",
                     variable, variable);
}

const char *shown(const char *text) {
    static char safe[256];
    size_t length = 0;
    for (; *text && length + sizeof "\\xFF" < sizeof safe; text++)
        length +=
            (size_t)sprintf(safe + length, iscntrl((unsigned char)*text) ? "\\x%02X" : "%c", *text);
    safe[length] = '\0';
    return safe;
}

void refuse_flag(const struct argp_state *state, const char *flag, const char *found,
                 const char *expected) {
    argp_failure(state, 0, 0, "%s: found \"%s\"; expected %s", flag, shown(found), expected);
    exit(EXIT_USAGE);
}

int64_t flag_integer(const struct argp_state *state, const char *flag, const char *text,
                     int64_t least, int64_t most) {
    char *end;
    errno = 0;
    const int64_t value = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && value >= least && value <= most)
        return value;
    char expected[96];
    snprintf(expected, sizeof expected, "a whole number from %" PRId64 " to %" PRId64, least, most);
    refuse_flag(state, flag, text, expected);
}

int64_t flag_bytes(const struct argp_state *state, const char *flag, const char *text) {
    static const char prefixes[] = "KMGT";
    char *unit;
    double bytes = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (unit[1] == 'i' && unit[2]);
    }
    if ((*unit && os_strcasecmp(unit, "B") != 0) || !(bytes >= 1 && bytes < 0x1p63))
        refuse_flag(state, flag, text, "a size such as 800M or 16G");
    return (int64_t)bytes;
}

int flag_choice(const struct argp_state *state, const char *flag, const char *text,
                const char *names) {
    const char *name = names;
    for (int index = 0; *name; index++) {
        const size_t length = strcspn(name, "|");
        if (strlen(text) == length && os_strncasecmp(name, text, length) == 0)
            return index;
        name += length + (name[length] == '|');
    }
    refuse_flag(state, flag, text, names);
}

int split_text(char *text, char separator, char **items, int most) {
    int count = 0;
    for (; text; count++) {
        char *item = os_strsep(&text, (char[]){separator, '\0'});
        if (count < most)
            items[count] = item;
    }
    return count;
}

int flag_items(const struct argp_state *state, const char *flag, const char *text, char separator,
               char **items, int least, int most, const char *expected) {
    static char copy[256];
    snprintf(copy, sizeof copy, "%s", text);
    const int count = split_text(copy, separator, items, most);
    if (count < least || count > most || strlen(text) >= sizeof copy)
        refuse_flag(state, flag, text, expected);
    return count;
}
