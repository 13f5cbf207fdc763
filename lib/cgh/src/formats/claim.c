#include "claim.h"

#include <string.h>

enum { MOST_TRIES = 100 };

typedef struct leftover_search {
    os_path folder, names[3]; /* of the output, its sidecar and its list of tiles */
} leftover_search;

/* "mask-r0001-c0001.tif" is one of "mask.tif". */
static bool is_tile_of(const char *name, const char *whole) {
    const char *extension = strrchr(whole, '.');
    const size_t stem = extension ? (size_t)(extension - whole) : 0;
    int length = 0;
    if (stem && strncmp(name, whole, stem) == 0)
        sscanf(name + stem, "-r%*[0-9]-c%*[0-9]%n", &length);
    return length && strcmp(name + stem + length, extension) == 0;
}

static bool remove_if_left(void *context, const char *name) {
    const leftover_search *search = context;
    const size_t length = cgh_partial_stem(name);
    if (!length)
        return true;
    os_path stem = os_path_in("", name);
    stem.text[length] = '\0';
    bool is_ours = is_tile_of(stem.text, os_base_name(search->names[0].text));
    for (int i = 0; i < CGH_COUNT(search->names); i++)
        is_ours |= strcmp(stem.text, os_base_name(search->names[i].text)) == 0;
    if (is_ours)
        os_remove(os_path_in(search->folder.text, name).text);
    return true;
}

static void remove_leftovers(const char *path) {
    static const char *const endings[] = {"", ".json", ".tiles.json"};
    leftover_search search;
    for (int i = 0; i < CGH_COUNT(endings); i++)
        search.names[i] = cgh_working_path(os_path_with(path, endings[i]).text, "");
    search.folder = os_folder_of(search.names[0].text);
    os_list_folder(search.folder.text, remove_if_left, &search);
}

/* The last holder removes the file, perhaps just as we lock it. */
static bool has_its_name(const cgh_claim *claim) {
    os_facts held, named;
    return os_facts_of(claim->file, &held) == 0 && os_facts_at(claim->path.text, &named) == 0 &&
           held.inode == named.inode;
}

cgh_status cgh_claim_take(cgh_claim *claim, const char *output_path, bool alone, bool clears,
                          cgh_error *error) {
    claim->path = cgh_working_path(output_path, ".lock.partial");
    int problem = 0, as_guest = 0;
    for (int tries = 0; tries < MOST_TRIES && !has_its_name(claim); tries++) {
        os_close(&claim->file);
        /* A file that we may not write is another user's, and is no reason to give up. */
        if (os_open(claim->path.text, OS_WRITE | OS_CREATE, &claim->file) != 0)
            return CGH_OK;
        problem = os_lock_file(claim->file, false);
        as_guest = problem == EBUSY && !alone ? os_lock_file(claim->file, true) : problem;
    }
    if (as_guest == EBUSY)
        os_close(&claim->file);
    if (problem == EBUSY && alone)
        return cgh_fail(error, CGH_FAILED, "%s: another run is making this output", output_path);
    if (!problem && clears)
        remove_leftovers(output_path);
    if (!problem && !alone)
        os_lock_file(claim->file, true);
    return CGH_OK;
}

void cgh_claim_release(cgh_claim *claim) {
    if (os_is_open(claim->file) && os_lock_file(claim->file, false) != EBUSY && has_its_name(claim))
        os_remove(claim->path.text);
    os_close(&claim->file);
}

static bool note_partial(void *found, const char *name) {
    *(bool *)found = cgh_partial_stem(name);
    return !*(bool *)found;
}

bool cgh_has_partial_files(const char *folder) {
    bool found = false;
    os_list_folder(folder, note_partial, &found);
    return found;
}
