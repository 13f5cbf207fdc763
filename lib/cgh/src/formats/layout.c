#include "layout.h"

#include <stdio.h>
#include <string.h>

#include "base/names.h"

/* The output formats, in the order that messages list them. The first is the default. */
#define WRITERS(ROW)     \
    ROW(cgh_tiff_writer) \
    ROW(cgh_png_writer)  \
    ROW(cgh_bmp_writer)  \
    ROW(cgh_npy_writer)

#define DECLARE(writer) extern const cgh_writer writer;
#define ADDRESS(writer) &(writer),
WRITERS(DECLARE)
static const cgh_writer *const writers[] = {WRITERS(ADDRESS)};

const cgh_writer *cgh_find_writer(const char *extension) {
    for (int i = 0; i < CGH_COUNT(writers); i++)
        if (cgh_find_name(writers[i]->extensions, extension) >= 0)
            return writers[i];
    return NULL;
}

cgh_error cgh_list_extensions(const char *prefix) {
    const char *extensions[CGH_COUNT(writers) + 1] = {0};
    for (int i = 0; i < CGH_COUNT(writers); i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no row of the table is NULL */
        extensions[i] = *writers[i]->extensions;
    return cgh_list_names(extensions, prefix);
}

cgh_status cgh_writer_of(const char *path, const cgh_writer **writer, cgh_error *error) {
    *writer = writers[0];
    if (!path)
        return CGH_OK;
    const char *dot = strrchr(path, '.');
    const cgh_writer *found = dot ? cgh_find_writer(dot + 1) : NULL;
    if (!found)
        return cgh_fail(error, CGH_INVALID, "%s: expected an output that ends in %s", path,
                        cgh_list_extensions(".").message);
    *writer = found;
    return CGH_OK;
}

os_path cgh_numbered_path(const char *path, int64_t page) {
    const char *dot = strrchr(path, '.'), *extension = dot ? dot : path + strlen(path);
    os_path numbered;
    snprintf(numbered.text, sizeof numbered.text, "%.*s-%04d%s", (int)(extension - path), path,
             (int)page + 1, extension);
    return numbered;
}

static cgh_status refuse_complex(cgh_error *error) {
    const char *able[CGH_COUNT(writers) + 1] = {0}, *unable[CGH_COUNT(writers) + 1] = {0};
    for (int i = 0, able_count = 0, unable_count = 0; i < CGH_COUNT(writers); i++) {
        if (writers[i]->holds_complex)
            able[able_count++] = *writers[i]->extensions;
        else
            unable[unable_count++] = writers[i]->name;
    }
    return cgh_fail(error, CGH_INVALID,
                    "encoding: found \"complex\", which a %s cannot hold; expected an output that "
                    "ends in %s",
                    cgh_list_names(unable, "").message, cgh_list_names(able, ".").message);
}

cgh_status cgh_check_samples(const cgh_layout *layout, int bits, cgh_error *error) {
    const cgh_writer *writer = layout->writer;
    if (cgh_sample_is_complex(layout->sample))
        return writer->holds_complex ? CGH_OK : refuse_complex(error);
    if (writer->most_bits && bits > writer->most_bits)
        return cgh_fail(error, CGH_INVALID, "bits: found %d; expected at most %d in a %s", bits,
                        writer->most_bits, writer->name);
    return CGH_OK;
}

cgh_status cgh_check_file_size(const cgh_layout *layout, cgh_error *error) {
    if (!layout->writer->check_size || layout->writer->check_size(layout, error) == CGH_OK)
        return CGH_OK;
    cgh_append_message(error, "; expected .%s", *writers[0]->extensions);
    return CGH_INVALID;
}
