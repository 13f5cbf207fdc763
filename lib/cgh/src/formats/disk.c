#include "disk.h"

#include <string.h>
#include <zlib.h>

cgh_status cgh_write_failure(const char *path, int problem, cgh_error *error) {
    return cgh_fail(error, os_means_disk_full(problem) ? CGH_NO_ROOM : CGH_FAILED,
                    "%s: cannot write: %s", path, strerror(problem));
}

int cgh_set_file_size(os_file file, int64_t bytes) {
    const int problem = os_set_size(file, bytes);
    /* On tmpfs, claiming makes every page on this one thread, which takes seconds. */
    return problem || os_is_in_memory(file) ? problem : os_claim_space(file, bytes);
}

os_path cgh_working_path(const char *path, const char *ending) {
    enum { LONGEST_NAME = 230, KEPT_BYTES = 200 }; /* file systems allow 255 */
    os_path real = os_real_path(path);
    char *name = (char *)os_base_name(real.text);
    const size_t length = strlen(name);
    if (length > LONGEST_NAME) {
        char *end = name + KEPT_BYTES;
        while (end > name && (*end & 0xC0) == 0x80) /* never cut a character in two */
            end--;
        sprintf(end, "~%08lx", crc32_z(0, (const Bytef *)name, length));
    }
    return os_path_with(real.text, ending);
}

os_path cgh_partial_path(const char *path, uint32_t tag) {
    char ending[32];
    snprintf(ending, sizeof ending, ".%08x.partial", tag);
    return cgh_working_path(path, ending);
}

size_t cgh_partial_stem(const char *name) {
    const size_t length = strlen(name), ending_bytes = strlen(".00000000.partial");
    if (length <= ending_bytes)
        return 0;
    const char *ending = name + length - ending_bytes;
    const bool is_ours = *ending == '.' && strspn(ending + 1, "0123456789abcdef") == 8 &&
                         strcmp(ending + 9, ".partial") == 0;
    return is_ours ? length - ending_bytes : 0;
}

cgh_status cgh_make_folder(const char *path, cgh_error *error) {
    os_path failed;
    const int problem = os_make_folders(path, &failed);
    return problem ? cgh_write_failure(failed.text, problem, error) : CGH_OK;
}
