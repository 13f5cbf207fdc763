/* The environment variable CGH_FUZZ_TARGET names the target. */
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    const char *name = getenv("CGH_FUZZ_TARGET");
    for (int i = 0; name && i < FUZZ_TARGET_COUNT; i++) {
        if (strcmp(name, fuzz_targets[i].name) == 0) {
            fuzz_targets[i].run((const char *)bytes, count);
            return 0;
        }
    }
    errx(EXIT_FAILURE, "expected CGH_FUZZ_TARGET to name a folder in tests/fuzz/seeds");
}
