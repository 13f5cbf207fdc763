#include "record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int64_t record_bytes(const cgh_record *record) {
    return (int64_t)(sizeof *record + (size_t)cgh_record_file_count(record) * sizeof(os_path)) +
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

static cgh_status read_record(os_file file, cgh_record **record, cgh_error *error) {
    os_facts facts;
    uLong sum;
    const int64_t bytes = os_facts_of(file, &facts) == 0 ? facts.bytes - (int64_t)sizeof sum : 0;
    if (bytes < (int64_t)sizeof **record)
        return cgh_fail(error, CGH_INVALID, "a record of progress is cut short");
    if (!(*record = malloc((size_t)bytes)))
        return cgh_out_of_memory(error);
    if (os_read_at(file, 0, *record, bytes) == 0 &&
        os_read_at(file, bytes, &sum, sizeof sum) == 0 && sum == checksum(*record, bytes) &&
        record_bytes(*record) == bytes)
        return CGH_OK;
    free(*record);
    *record = NULL;
    return cgh_fail(error, CGH_INVALID, "a record of progress is damaged");
}

cgh_status cgh_record_load(const char *path, cgh_record **record, cgh_error *error) {
    *record = NULL;
    os_file file;
    const int problem = os_open(path, OS_READ, &file);
    if (problem)
        return problem == ENOENT || problem == ENOTDIR || problem == ENAMETOOLONG ||
                       problem == EINVAL
                   ? CGH_OK
                   : cgh_fail(error, CGH_FAILED, "%s: %s", path, strerror(problem));
    const cgh_status status = read_record(file, record, error);
    os_close(&file);
    return status;
}

cgh_status cgh_record_save(const cgh_record *record, const char *path, cgh_error *error) {
    const os_path next = os_path_with(path, ".next");
    const int64_t bytes = record_bytes(record);
    const uLong sum = checksum(record, bytes);
    os_file file;
    int problem = os_open(next.text, OS_WRITE | OS_CREATE | OS_TRUNCATE | OS_PRIVATE, &file);
    problem = problem ? problem : os_write_at(file, 0, record, bytes);
    problem = problem ? problem : os_write_at(file, bytes, &sum, sizeof sum);
    if (!problem && !*record->boot.text)
        problem = os_sync(file);
    const int closing = os_close(&file);
    problem = problem ? problem : closing;
    problem = problem ? problem : os_rename(next.text, path);
    return problem ? cgh_write_failure(path, problem, error) : CGH_OK;
}
