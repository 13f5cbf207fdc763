#include "layout.h"

#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "mask_file.h"

/* The output formats, in the order that messages list them. The first is the default. */
#define WRITERS(ROW)      \
    ROW(cgh_tiff_writer)  \
    ROW(cgh_png_writer)   \
    ROW(cgh_bmp_writer)   \
    ROW(cgh_npy_writer)   \
    ROW(cgh_oasis_writer) \
    ROW(cgh_gdsii_writer)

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

static cgh_error list_extensions(bool with_masks, const char *prefix) {
    const char *extensions[CGH_COUNT(writers) + 1] = {0};
    for (int i = 0, count = 0; i < CGH_COUNT(writers); i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no row of the table is NULL */
        if (!writers[i]->mask || with_masks)
            extensions[count++] = *writers[i]->extensions;
    return cgh_list_names(extensions, prefix);
}

cgh_error cgh_list_extensions(const char *prefix) {
    return list_extensions(true, prefix);
}

static const cgh_writer *find_by_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? cgh_find_writer(dot + 1) : NULL;
}

static cgh_status choose_writer(const char *path, bool with_masks, const cgh_writer **writer,
                                cgh_error *error) {
    *writer = writers[0];
    if (!path)
        return CGH_OK;
    const cgh_writer *found = find_by_path(path);
    if (!found || (found->mask && !with_masks))
        return cgh_fail(error, CGH_INVALID, "%s: expected an output that ends in %s", path,
                        list_extensions(with_masks, ".").message);
    *writer = found;
    return CGH_OK;
}

cgh_status cgh_hologram_writer_of(const char *path, const cgh_writer **writer, cgh_error *error) {
    return choose_writer(path, true, writer, error);
}

cgh_status cgh_writer_of(const char *path, const cgh_writer **writer, cgh_error *error) {
    return choose_writer(path, false, writer, error);
}

const cgh_mask_format *cgh_mask_format_of(const char *path) {
    const cgh_writer *found = find_by_path(path);
    return found ? found->mask : NULL;
}

double cgh_layout_bytes(const cgh_layout *layout) {
    const cgh_mask_format *mask = layout->writer->mask;
    const double row_bytes = mask ? (double)layout->width * layout->mask.bits * mask->usual_bytes
                                  : (double)cgh_stored_row_bytes(layout);
    return row_bytes * (double)layout->height * (double)cgh_stored_pages(layout);
}

os_path cgh_numbered_path(const char *path, int64_t page) {
    const char *dot = strrchr(path, '.'), *extension = dot ? dot : path + strlen(path);
    os_path numbered;
    snprintf(numbered.text, sizeof numbered.text, "%.*s-%04d%s", (int)(extension - path), path,
             (int)page + 1, extension);
    return numbered;
}

static cgh_status refuse_complex(const cgh_writer *writer, cgh_error *error) {
    const char *able[CGH_COUNT(writers) + 1] = {0};
    for (int i = 0, count = 0; i < CGH_COUNT(writers); i++)
        if (writers[i]->holds_complex)
            able[count++] = *writers[i]->extensions;
    return cgh_fail(error, CGH_INVALID,
                    "encoding: found \"complex\", which a %s cannot hold; expected an output that "
                    "ends in %s",
                    writer->name, cgh_list_names(able, ".").message);
}

cgh_status cgh_check_samples(const cgh_layout *layout, int bits, cgh_error *error) {
    const cgh_writer *writer = layout->writer;
    if (cgh_sample_is_complex(layout->sample))
        return writer->holds_complex ? CGH_OK : refuse_complex(writer, error);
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
