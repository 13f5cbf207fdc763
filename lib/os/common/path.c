/* What follows from the other functions on every system. */
#include "os/path.h"

#include "os/file.h"

os_path os_path_in(const char *folder, const char *name) {
    os_path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, *os_base_name(folder) ? "/" : "", name);
    return path;
}

os_path os_path_with(const char *path, const char *ending) {
    os_path longer;
    snprintf(longer.text, sizeof longer.text, "%.*s%.64s", OS_LONGEST_PATH, path, ending);
    return longer;
}

bool os_is_folder(const char *path) {
    os_facts facts;
    return os_facts_at(path, &facts) == 0 && facts.is_folder;
}

/* Where there is no such file yet, the facts are its folder's and `name` is its name there. */
static bool identify(const char *path, os_facts *facts, const char **name) {
    *name = "";
    if (os_facts_at(path, facts) == 0)
        return true;
    *name = os_base_name(path);
    return os_facts_at(os_folder_of(path).text, facts) == 0;
}

bool os_same_file(const char *path, const char *other) {
    os_facts a, b;
    const char *a_name, *b_name;
    return path && other && identify(path, &a, &a_name) && identify(other, &b, &b_name) &&
           a.device == b.device && a.inode == b.inode && os_same_name(a_name, b_name);
}
