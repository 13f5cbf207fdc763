/* Values of command-line flags. A bad one ends the program with a message and status 2. */
#ifndef CLI_FLAG_VALUES_H
#define CLI_FLAG_VALUES_H

#include <argp.h>
#include <stdint.h>

#define DEVICES "auto|cpu|gpu|hybrid"

enum { EXIT_USAGE = 2 };

/* argp_parse, with -h for help and status 2 for bad usage. */
void parse_command_line(const struct argp *parser, int argc, char **argv, void *input);

_Noreturn void refuse_flag(const struct argp_state *state, const char *flag, const char *found,
                           const char *expected);

int64_t flag_integer(const struct argp_state *state, const char *flag, const char *text,
                     int64_t least, int64_t most);
/* "800M", "1.5G": powers of 1024. */
int64_t flag_bytes(const struct argp_state *state, const char *flag, const char *text);
/* The index of `text` among names written as "one|two|three". */
int flag_choice(const struct argp_state *state, const char *flag, const char *text,
                const char *names);

/* Cuts `text` at each separator. Returns the number of items, even if that is above `most`. */
int split_text(char *text, char separator, char **items, int most);

/* Cuts a copy of `text` into `least` to `most` items, which last until the next call. */
int flag_items(const struct argp_state *state, const char *flag, const char *text, char separator,
               char **items, int least, int most, const char *expected);

/* Ends the program if a launcher other than Open MPI's has started several of it. */
void refuse_foreign_launcher(const struct argp_state *state);
/* An argument with its control characters escaped, until the next call. */
const char *shown(const char *text);

#endif
