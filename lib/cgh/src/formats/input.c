#include "input.h"

#include <math.h>
#include <string.h>

#include "digest.h"
#include "os/memory.h"

double cgh_parsing_room(int64_t memory) {
    enum { PROGRAM_BYTES = 16 << 20, ALWAYS_ALLOWED = 1 << 20 };
    return fmax(
        fmin(memory ? (double)memory - PROGRAM_BYTES : os_available_memory(""), os_address_room(1)),
        ALWAYS_ALLOWED);
}

cgh_status cgh_check_pixels(int64_t width, int64_t height, cgh_error *error) {
    if (cgh_min(width, height) < 1 || cgh_max(width, height) > CGH_LONGEST_SIDE ||
        width * height > INT64_C(1) << CGH_MOST_PIXELS_LOG2)
        return cgh_fail(error, CGH_INVALID,
                        "expected 1 to %d pixels a side, and at most 2^%d in all", CGH_LONGEST_SIDE,
                        CGH_MOST_PIXELS_LOG2);
    return CGH_OK;
}

cgh_status cgh_input_open(const char *path, FILE **stream, os_facts *facts, cgh_error *error) {
    if (!(*stream = os_open_stream(path, OS_NO_WAIT)))
        return cgh_fail(error, cgh_input_status(errno), "cannot open: %s", strerror(errno));
    os_facts_of(os_stream_file(*stream), facts);
    if (facts->is_regular)
        return CGH_OK;
    fclose(*stream);
    *stream = NULL;
    return cgh_fail(error, CGH_INVALID, "cannot read: it is %s; expected a regular file",
                    facts->is_folder ? "a directory" : "a pipe or a device");
}

cgh_status cgh_input_check(os_file file, const os_facts *facts, cgh_error *error) {
    os_facts now;
    os_facts_of(file, &now);
    return now.bytes == facts->bytes && now.modified == facts->modified
               ? CGH_OK
               : cgh_fail(error, CGH_INVALID, "it changed while it was being read");
}

cgh_status cgh_input_close(FILE *stream, const os_facts *facts, cgh_digest *digest,
                           cgh_status status, cgh_error *error) {
    if (status == CGH_OK && digest)
        status = cgh_bytes_digest(os_stream_file(stream), facts->bytes, digest, error);
    if (status == CGH_OK)
        status = cgh_input_check(os_stream_file(stream), facts, error);
    fclose(stream);
    return status;
}
