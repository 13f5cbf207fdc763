#include "json_text.h"

#include <stdlib.h>

char *cgh_json_dump(const json_t *value, size_t flags) {
    const size_t length = json_dumpb(value, NULL, 0, flags);
    char *text = length ? calloc(length + 1, 1) : NULL;
    if (text && json_dumpb(value, text, length, flags) == length)
        return text;
    free(text);
    return NULL;
}
