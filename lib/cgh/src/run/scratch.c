#include "scratch.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

cgh_status cgh_scratch_choose(cgh_scratch *scratch, const char *const *given,
                              const char *output_path, cgh_error *error) {
    for (scratch->count = 0; given && *given; given++) {
        if (scratch->count == CGH_MOST_SCRATCH_FOLDERS)
            return cgh_fail(error, CGH_INVALID, "expected at most %d folders",
                            CGH_MOST_SCRATCH_FOLDERS);
        const int problem = **given ? os_check_writable(os_path_in(*given, ".").text) : ENOENT;
        if (problem)
            return cgh_fail(error, CGH_INVALID, "%s: %s; expected a folder to write in", *given,
                            strerror(problem));
        scratch->folders[scratch->count++] = *given;
    }
    if (scratch->count > 0)
        return CGH_OK;
    scratch->default_folder = output_path ? os_folder_of(output_path) : os_temporary_folder();
    scratch->folders[scratch->count++] = scratch->default_folder.text;
    return CGH_OK;
}

double cgh_scratch_room(const os_disk *disks, int folders, double output_bytes,
                        double spare_memory) {
    const os_disk output = disks[folders];
    double least = HUGE_VAL;
    for (const os_disk *disk = disks; disk < disks + folders; disk++) {
        int sharing = 0;
        for (int i = 0; i < folders; i++)
            sharing += disks[i].device == disk->device;
        const double room = disk->free_bytes - (disk->device == output.device ? output_bytes : 0);
        least = fmin(least, (disk->is_in_memory ? fmin(room, spare_memory) : room) / sharing);
    }
    return fmax(least, 0);
}
