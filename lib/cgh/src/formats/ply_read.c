/* The vertices of a PLY file, in text or binary. They must be its first element. */
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "point_readers.h"

enum { TEXT, LITTLE_ENDIAN_FILE, BIG_ENDIAN_FILE };
enum { AMPLITUDE = 3, RED, QUANTITIES = RED + CGH_RGB };
/* Each type has two names in `types`. The integers come first, signed and unsigned alternately. */
enum { FLOAT_TYPE = 6, TYPES = 8 };

static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian", NULL};
static const char *const quantities[] = {"x", "y", "z", "amplitude", "red", "green", "blue", NULL};
static const char *const types[] = {"char",  "uchar",  "short",   "ushort",  "int",   "uint",
                                    "float", "double", "int8",    "uint8",   "int16", "uint16",
                                    "int32", "uint32", "float32", "float64", NULL};
static const int type_bytes[TYPES] = {1, 1, 2, 2, 4, 4, 4, 8};

typedef struct ply_header {
    int format, elements, property_count;
    int seen; /* a bit for each quantity that is a property */
    double vertices;
    struct {
        int type, quantity;
    } properties[CGH_MOST_CELLS];
} ply_header;

static cgh_status read_header_line(const cgh_table *table, ply_header *header, cgh_error *error) {
    const char *keyword = table->cells[0], *second = table->count > 1 ? table->cells[1] : "";
    if (strcmp(keyword, "format") == 0) {
        header->format = cgh_find_name(formats, second);
    } else if (strcmp(keyword, "element") == 0 && header->elements++ == 0) {
        if (strcmp(second, "vertex") != 0)
            return cgh_table_refuse(table, 1, "the vertices first", error);
        CGH_TRY(cgh_table_number(table, 2, &header->vertices, error));
        if (!(header->vertices >= 0 && header->vertices <= CGH_MOST_POINTS))
            return cgh_table_refuse(table, 2, "at most 16777216 points", error);
    } else if (strcmp(keyword, "property") == 0 && header->elements == 1) {
        const int type = cgh_find_name(types, second);
        if (type < 0 || table->count != 3 || header->property_count == CGH_MOST_CELLS)
            return cgh_table_refuse(table, 1, "up to 32 properties of a vertex, each one number",
                                    error);
        const int quantity = cgh_find_name(quantities, table->cells[2]);
        header->properties[header->property_count].type = type % TYPES;
        header->properties[header->property_count++].quantity = quantity;
        header->seen |= quantity >= 0 ? 1 << quantity : 0;
    }
    return CGH_OK;
}

static bool read_binary(FILE *file, int type, bool big_endian, double *number) {
    const int bytes = type_bytes[type];
    uint8_t stored[8];
    if (fread(stored, (size_t)bytes, 1, file) != 1)
        return false;
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {0};
    for (int i = 0; i < bytes; i++)
        value.bits |= (uint64_t)stored[big_endian ? bytes - 1 - i : i] << 8 * i;
    const bool negative = type % 2 == 0 && value.bits >> (8 * bytes - 1);
    *number = type == FLOAT_TYPE  ? (double)value.single
              : type > FLOAT_TYPE ? value.wide
                                  : (double)value.bits - (negative ? ldexp(1, 8 * bytes) : 0);
    return true;
}

static cgh_status read_vertex(cgh_table *table, const ply_header *header, cgh_point_sink *sink,
                              cgh_error *error) {
    double values[QUANTITIES] = {0, 0, 0, 1, 1, 1, 1};
    if (header->format == TEXT)
        CGH_TRY(cgh_table_next(table, error));
    for (int i = 0; i < header->property_count; i++) {
        const int type = header->properties[i].type, quantity = header->properties[i].quantity;
        double number = 0;
        if (header->format == TEXT && (quantity >= 0 || i >= table->count))
            CGH_TRY(cgh_table_number(table, i, &number, error));
        else if (header->format != TEXT &&
                 !read_binary(table->file, type, header->format == BIG_ENDIAN_FILE, &number))
            return cgh_fail(error, CGH_INVALID, "the file ends early");
        if (quantity >= RED)
            number = cgh_srgb_to_linear(
                type >= FLOAT_TYPE ? number : number / (ldexp(1, 8 * type_bytes[type]) - 1));
        if (quantity >= 0)
            values[quantity] = number;
    }
    cgh_point point = {.position = {values[0], values[1], values[2]}};
    for (int colour = 0; colour < CGH_RGB; colour++)
        point.amplitude[colour] =
            values[AMPLITUDE] *
            sqrt(sink->colours == 1 ? cgh_luminance(values + RED) : values[RED + colour]);
    return sink->add(sink->context, point, error);
}

cgh_status cgh_read_ply(cgh_table *table, cgh_point_sink *sink, cgh_error *error) {
    ply_header header = {.format = -1};
    do {
        CGH_TRY(cgh_table_next(table, error));
        if (table->count == 0)
            return cgh_fail(error, CGH_INVALID, "the PLY header has no end");
        CGH_TRY(read_header_line(table, &header, error));
    } while (strcmp(table->cells[0], "end_header") != 0);
    if (header.format < 0 || header.seen % 8 != 7)
        return cgh_fail(error, CGH_INVALID,
                        "expected a PLY header with a known format, and vertices with x, y and z");
    for (int64_t vertex = 0; vertex < (int64_t)header.vertices; vertex++) {
        const cgh_status status = read_vertex(table, &header, sink, error);
        if (status != CGH_OK) {
            cgh_add_context(error, "vertex %" PRId64, vertex);
            return status;
        }
    }
    return CGH_OK;
}
