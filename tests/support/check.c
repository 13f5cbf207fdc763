#include "check.h"

#include <err.h>
#include <unistd.h>

#include "shell.h"

enum { EXIT_SKIPPED = 77 };

hifft_device test_device = HIFFT_CPU;
const char *test_device_name = "cpu";
const char *source_folder;
static char *suite_folder;

void check_between(double value, double least, double most, const char *name, const char *file,
                   int line) {
    if (value >= least && value <= most)
        return;
    print_error("%s is %.9g, outside %.9g to %.9g\n", name, value, least, most);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("\"%s\" is missing from: %s\n", part, text);
    _fail(file, line);
}

typedef struct kept_block {
    struct kept_block *next;
    max_align_t data[];
} kept_block;

static kept_block *kept;

void *scratch(int64_t count, size_t size) {
    kept_block *block = calloc(1, sizeof *block + (size_t)count * size);
    if (!block)
        errx(EXIT_FAILURE, "out of memory");
    block->next = kept;
    kept = block;
    return block->data;
}

char *format(const char *pattern, ...) {
    va_list arguments, again;
    va_start(arguments, pattern);
    va_copy(again, arguments);
    const int size = vsnprintf(NULL, 0, pattern, arguments) + 1;
    char *text = scratch(size, 1);
    vsnprintf(text, (size_t)size, pattern, again);
    va_end(again);
    va_end(arguments);
    return text;
}

double random_fraction(void) {
    static unsigned short state[3] = {2021, 310, 8404};
    return erand48(state);
}

int count_double_instructions(const char *assembly) {
    int count = 0;
    for (const char *found = assembly; (found = strstr(found, ".f64")); found++) {
        const char *word = found;
        while (word > assembly && word[-1] > ' ')
            word--;
        count += *word != '.' && strncmp(word, "ld.", 3) != 0 && strncmp(word, "st.", 3) != 0 &&
                 strncmp(word, "mov.", 4) != 0;
    }
    return count;
}

int64_t random_below(int64_t limit) {
    return (int64_t)(random_fraction() * (double)limit);
}

double complex turn(double turns) {
    return cexp(CMPLX(0, 2 * M_PI * remainder(turns, 1)));
}

double relative_error(const double complex *found, const double complex *expected, int64_t count) {
    double wrong = 0, whole = 0;
    for (int64_t i = 0; i < count; i++) {
        wrong += creal((found[i] - expected[i]) * conj(found[i] - expected[i]));
        whole += creal(expected[i] * conj(expected[i]));
    }
    return wrong == 0 ? 0 : sqrt(wrong / whole);
}

static void direct_lines(double complex *values, int64_t length, int64_t stride, int64_t lines,
                         int64_t line_stride, int sign) {
    double complex *roots = scratch(2 * length, sizeof *roots), *line = roots + length;
    for (int64_t i = 0; i < length; i++)
        roots[i] = turn(sign * (double)i / (double)length);
    for (; lines > 0; lines--, values += line_stride) {
        for (int64_t i = 0; i < length; i++)
            line[i] = values[i * stride];
        for (int64_t bin = 0; bin < length; bin++) {
            double complex sum = 0;
            for (int64_t i = 0, root = 0; i < length; i++, root += bin) {
                root -= root >= length ? length : 0;
                sum += line[i] * roots[root];
            }
            values[bin * stride] = sum;
        }
    }
}

void direct_dft(double complex *values, int64_t width, int64_t height, int sign) {
    direct_lines(values, width, 1, height, width, sign);
    direct_lines(values, height, width, width, 1, sign);
}

static void choose_variant(const char *name) {
    if (strcmp(name, "gpu") == 0 || strcmp(name, "hybrid") == 0) {
        test_device = *name == 'g' ? HIFFT_GPU : HIFFT_HYBRID;
        test_device_name = name;
    } else if (strcmp(name, "cpu") != 0) {
        setenv("HIFFT_SIMD", name, 1);
    }
    const hifft_options options = {.struct_size = sizeof options, .device = test_device};
    hifft_engine *engine;
    hifft_error error;
    const hifft_status status = hifft_engine_create(&options, &engine, &error);
    hifft_engine_destroy(engine);
    if (status == HIFFT_NO_GPU || (status == HIFFT_INVALID && strncmp(name, "avx", 3) == 0))
        errx(EXIT_SKIPPED, "skipped: %s", error.message);
    if (status != HIFFT_OK)
        errx(EXIT_FAILURE, "%s", error.message);
}

static void enter_suite_folder(void) {
    source_folder = working_folder();
    const char *temporary = getenv("TMPDIR");
    suite_folder = format("%s/cgh-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(suite_folder) || chdir(suite_folder) != 0)
        err(EXIT_FAILURE, "%s", suite_folder);
    setenv("XDG_CACHE_HOME", suite_folder, 1);
}

static test_suite *suites;

void register_suite(test_suite *suite) {
    suite->next = suites;
    suites = suite;
}

int main(int argc, char **argv) {
    const test_suite *suite = suites;
    while (suite && (argc < 2 || strcmp(argv[1], suite->name) != 0))
        suite = suite->next;
    if (!suite) {
        fprintf(stderr, "Usage: %s SUITE [VARIANT]\nSuites:", argv[0]);
        for (suite = suites; suite; suite = suite->next)
            fprintf(stderr, " %s", suite->name);
        fputc('\n', stderr);
        return EXIT_FAILURE;
    }
    choose_variant(argc > 2 ? argv[2] : "cpu");
    enter_suite_folder();
    const int failures = suite->run();
    remove_tree(suite_folder);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
