#include "names.h"

#include "os/text.h"

int cgh_find_name(const char *const *names, const char *name) {
    for (int i = 0; names && names[i]; i++)
        if (os_strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

cgh_error cgh_list_names(const char *const *names, const char *prefix) {
    cgh_error list = {""};
    for (int i = 0; names[i]; i++) {
        const char *separator = names[i + 1] ? ", " : " or ";
        cgh_append_message(&list, "%s%s%s", i ? separator : "", prefix, names[i]);
    }
    return list;
}
