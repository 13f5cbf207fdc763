#include "disk.h"

#include <string.h>

cgh_status cgh_write_failure(const char *path, int problem, cgh_error *error) {
    return cgh_fail(error, os_means_disk_full(problem) ? CGH_NO_ROOM : CGH_FAILED,
                    "%s: cannot write: %s", path, strerror(problem));
}

int cgh_set_file_size(os_file file, int64_t bytes) {
    const int problem = os_set_size(file, bytes);
    /* On tmpfs, claiming makes every page on this one thread, which takes seconds. */
    return problem || os_is_in_memory(file) ? problem : os_claim_space(file, bytes);
}

os_path cgh_partial_path(const char *path, uint32_t tag) {
    char ending[32];
    snprintf(ending, sizeof ending, ".%08x.partial", tag);
    return os_path_with(os_real_path(path).text, ending);
}

cgh_status cgh_make_folder(const char *path, cgh_error *error) {
    os_path failed;
    const int problem = os_make_folders(path, &failed);
    return problem ? cgh_write_failure(failed.text, problem, error) : CGH_OK;
}
