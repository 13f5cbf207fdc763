#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

os_library *os_library_load(const char *name, bool is_global) {
    return dlopen(name, RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
}

const char *os_library_error(void) {
    return dlerror();
}

bool os_library_find(os_library *library, const char *name, void *slot) {
    void *address = dlsym(library ? library : RTLD_DEFAULT, name);
    if (address)
        memcpy(slot, &address, sizeof address);
    return address;
}
