#include "record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static int64_t record_bytes(const cgh_record *record) {
    return (int64_t)(sizeof *record + (size_t)cgh_record_file_count(record) * sizeof(cgh_path)) +
           record->input_count * (int64_t)sizeof(cgh_digest) + record->state_bytes;
}

/* It ends the file, and differs from release to release. */
static uLong checksum(const void *bytes, int64_t count) {
    static const char release[] = CGH_VERSION;
    return crc32_z(crc32_z(sizeof(cgh_record), (const Bytef *)release, sizeof release), bytes,
                   (size_t)count);
}

cgh_record *cgh_record_create(int stripes, int64_t input_count, int64_t state_bytes) {
    const cgh_record sizes = {
        .stripes = stripes, .input_count = input_count, .state_bytes = state_bytes};
    cgh_record *record = calloc(1, (size_t)record_bytes(&sizes));
    if (record)
        *record = sizes;
    return record;
}

static cgh_status read_record(int descriptor, cgh_record **record, cgh_error *error) {
    struct stat facts;
    uLong sum;
    const int64_t bytes = fstat(descriptor, &facts) == 0 ? facts.st_size - (int64_t)sizeof sum : 0;
    if (bytes < (int64_t)sizeof **record)
        return cgh_fail(error, CGH_INVALID, "a record of progress is cut short");
    if (!(*record = malloc((size_t)bytes)))
        return cgh_out_of_memory(error);
    if (cgh_read_at(descriptor, 0, *record, bytes) == 0 &&
        cgh_read_at(descriptor, bytes, &sum, sizeof sum) == 0 && sum == checksum(*record, bytes) &&
        record_bytes(*record) == bytes)
        return CGH_OK;
    free(*record);
    *record = NULL;
    return cgh_fail(error, CGH_INVALID, "a record of progress is damaged");
}

cgh_status cgh_record_load(const char *path, cgh_record **record, cgh_error *error) {
    *record = NULL;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG
                   ? CGH_OK
                   : cgh_fail(error, CGH_FAILED, "%s: %s", path, strerror(errno));
    const cgh_status status = read_record(descriptor, record, error);
    close(descriptor);
    return status;
}

cgh_status cgh_record_save(const cgh_record *record, const char *path, cgh_error *error) {
    const cgh_path next = cgh_path_with(path, ".next");
    const int descriptor = open(next.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return cgh_write_failure(path, errno, error);
    const int64_t bytes = record_bytes(record);
    const uLong sum = checksum(record, bytes);
    int problem = cgh_write_at(descriptor, 0, record, bytes);
    problem = problem ? problem : cgh_write_at(descriptor, bytes, &sum, sizeof sum);
    if (!problem && !*record->boot.text && fdatasync(descriptor) != 0)
        problem = errno;
    if ((close(descriptor) != 0 || (!problem && rename(next.text, path) != 0)) && !problem)
        problem = errno;
    return problem ? cgh_write_failure(path, problem, error) : CGH_OK;
}
