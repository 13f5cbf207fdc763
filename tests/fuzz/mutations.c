/* The fuzz targets on their seeds, and on seeded damage to those. */
#include <glob.h>

#include "files.h"
#include "targets.h"

enum { TRIALS = 300 };

static size_t damage(char *bytes, size_t count) {
    static const char letters[] = "0123456789-e.,;:[]{}()\" \n\xC3";
    const size_t place = (size_t)random_below((int64_t)count),
                 length = (size_t)random_below((int64_t)(count - place));
    const int64_t kind = random_below(8);
    if (kind == 0)
        memmove(bytes + place, bytes + place + length, count - place - length);
    else
        bytes[place] =
            (char)(kind == 1 ? random_below(256) : letters[random_below(sizeof letters - 1)]);
    return count - (kind == 0 ? length : 0);
}

static void check_seed(const fuzz_target *target, const char *path) {
    size_t size;
    const char *seed = read_bytes(path, &size);
    if (!target->run(seed, size))
        fail_msg("%s is refused", path);
    char *bytes = scratch((int64_t)size, 1);
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t count = size;
        memcpy(bytes, seed, size);
        for (int64_t edits = 1 + random_below(2); edits > 0; edits--)
            count = damage(bytes, count);
        accepted += target->run(bytes, count);
    }
    assert_in_range(accepted, 1, TRIALS - 1);
}

static void damaged_files_are_read_or_refused(void **state) {
    for (const fuzz_target *target = fuzz_targets; target < fuzz_targets + FUZZ_TARGET_COUNT;
         target++) {
        glob_t seeds;
        assert_int_equal(
            glob(format("%s/tests/fuzz/seeds/%s/*", source_folder, target->name), 0, NULL, &seeds),
            0);
        for (size_t i = 0; i < seeds.gl_pathc; i++)
            check_seed(target, seeds.gl_pathv[i]);
        globfree(&seeds);
    }
}

RUN_SUITE(TEST(damaged_files_are_read_or_refused))
