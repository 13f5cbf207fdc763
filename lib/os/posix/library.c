#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

static sighandler_t leave_signal(int number, sighandler_t handler) {
    (void)number, (void)handler;
    return SIG_DFL;
}

static uintptr_t dynamic_entry(const struct link_map *map, int tag) {
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr;
    return 0;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers
/* A library calls the C library through a table of addresses, and this replaces one of them. */
void os_library_keep_off_signals(os_library *library) {
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return;
    const Elf64_Rela *calls = (const Elf64_Rela *)dynamic_entry(map, DT_JMPREL);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
    const size_t count =
        calls && symbols && names ? dynamic_entry(map, DT_PLTRELSZ) / sizeof *calls : 0;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t slot = map->l_addr + calls[i].r_offset, page = (uintptr_t)getpagesize();
        if (strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, "signal") == 0 &&
            mprotect((void *)(slot - slot % page), page, PROT_READ | PROT_WRITE) == 0)
            *(_Atomic uintptr_t *)slot = (uintptr_t)leave_signal;
    }
}
// NOLINTEND(performance-no-int-to-ptr)
