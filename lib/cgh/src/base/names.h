/* Lists of names, which end in NULL. */
#ifndef CGH_NAMES_H
#define CGH_NAMES_H

#include "base.h"

/* The index of `name` in any letter case, or -1. */
int cgh_find_name(const char *const *names, const char *name);
/* "a, b or c", with `prefix` before each name. */
cgh_error cgh_list_names(const char *const *names, const char *prefix);

#endif
