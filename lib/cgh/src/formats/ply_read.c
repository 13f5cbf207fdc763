/* The vertices of a PLY file, in text or binary, and a check of one that has faces. */
#include <inttypes.h>
#include <string.h>

#include "base/names.h"
#include "mesh_readers.h"
#include "numbers.h"
#include "os/text.h"
#include "point_readers.h"

enum { TEXT, LITTLE_ENDIAN_FILE, BIG_ENDIAN_FILE };
enum { MOST_ELEMENTS = 16, MOST_PROPERTIES = 256 };

static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian", NULL};

typedef struct ply_property {
    cgh_number_type type, length_type; /* the second has no bytes unless it is a list */
} ply_property;

typedef struct ply_element {
    double count;
    int first_property, property_count;
} ply_element;

/* Unless it `keeps_all`, it keeps the elements up to the vertices, which are then the last. */
typedef struct ply_header {
    int format, element_count, property_count;
    bool keeps_all, has_vertices, is_past_vertices;
    double faces;
    ply_element elements[MOST_ELEMENTS];
    ply_property properties[MOST_PROPERTIES];
    cgh_columns columns;
} ply_header;

static cgh_status read_type(const cgh_table *table, int cell, const ply_header *header,
                            cgh_number_type *type, cgh_error *error) {
    static const char *const names[] = {"char",    "uchar",  "short",  "ushort", "int",
                                        "uint",    "float",  "double", "int8",   "uint8",
                                        "int16",   "uint16", "int32",  "uint32", "float32",
                                        "float64", "int64",  "uint64", NULL};
    static const char kinds[] = "iuiuiuffiuiuiuffiu", bytes[] = "112244481122444888";
    const int index = cgh_find_name(names, cgh_table_cell(table, cell));
    if (index < 0)
        return cgh_table_refuse(table, cell, "a type of number, such as float or uchar", error);
    *type = (cgh_number_type){kinds[index], bytes[index] - '0', header->format == BIG_ENDIAN_FILE};
    return CGH_OK;
}

static cgh_status add_element(const cgh_table *table, ply_header *header, cgh_error *error) {
    const char *name = cgh_table_cell(table, 1);
    const bool is_vertex = strcmp(name, "vertex") == 0 && !header->has_vertices;
    double count;
    CGH_TRY(cgh_table_number(table, 2, &count, error));
    if (!(count >= 0 && count <= (is_vertex ? CGH_MOST_POINTS : 0x1p40)))
        return cgh_table_refuse(table, 2, "at most 16777216 points", error);
    if (!is_vertex && count > 0)
        cgh_list_name(&header->columns.needless, name);
    header->faces += strcmp(name, "face") == 0 || strcmp(name, "tristrips") == 0 ? count : 0;
    header->is_past_vertices = header->has_vertices;
    header->has_vertices |= is_vertex;
    if (header->is_past_vertices && !header->keeps_all)
        return CGH_OK;
    if (header->element_count == MOST_ELEMENTS)
        return cgh_table_refuse(table, 1, "the vertices among the first 16 elements", error);
    header->elements[header->element_count++] = (ply_element){count, header->property_count, 0};
    return CGH_OK;
}

static cgh_status add_property(const cgh_table *table, ply_header *header, cgh_error *error) {
    if (header->element_count == 0 || header->property_count == MOST_PROPERTIES)
        return cgh_table_refuse(table, 0, "an element, with up to 256 properties", error);
    ply_property *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].property_count++;
    const bool is_list = strcmp(cgh_table_cell(table, 1), "list") == 0;
    if (is_list)
        CGH_TRY(read_type(table, 2, header, &property->length_type, error));
    CGH_TRY(read_type(table, is_list ? 3 : 1, header, &property->type, error));
    if (header->is_past_vertices)
        return CGH_OK;
    cgh_columns *columns = &header->columns;
    const char *name = cgh_table_cell(table, is_list ? 4 : 2);
    cgh_columns named = *columns;
    /* In a scan, the distance is from the scanner. */
    if (header->has_vertices && !is_list && os_strcasecmp(name, "distance") != 0 &&
        cgh_name_column(&named, name, NULL, NULL) == CGH_OK) {
        *columns = named;
    } else if (header->has_vertices) {
        cgh_list_name(&columns->unused, name);
        columns->count++;
    }
    /* White is the top of a byte or of 16 bits. In other types only the values tell. */
    if (columns->count > 0 && columns->place[CGH_POINT_RED] == columns->count - 1 &&
        property->type.kind == 'u' && property->type.bytes <= 2)
        columns->unit[CGH_POINT_RED] = property->type.bytes == 1 ? UINT8_MAX : UINT16_MAX;
    return CGH_OK;
}

static cgh_status read_header(cgh_table *table, ply_header *header, cgh_error *error) {
    for (;;) {
        /* Comments are free text, with any decimal mark. */
        table->has_seen_decimal[0] = table->has_seen_decimal[1] = false;
        CGH_TRY(cgh_table_next(table, error));
        const char *keyword = cgh_table_cell(table, 0);
        if (table->count == 0)
            return cgh_fail(error, CGH_INVALID, "the PLY header has no end");
        if (strcmp(keyword, "end_header") == 0)
            break;
        if (strcmp(keyword, "format") == 0)
            header->format = cgh_find_name(formats, cgh_table_cell(table, 1));
        else if (strcmp(keyword, "element") == 0)
            CGH_TRY(add_element(table, header, error));
        else if (strcmp(keyword, "property") == 0 &&
                 (!header->is_past_vertices || header->keeps_all))
            CGH_TRY(add_property(table, header, error));
    }
    const int *place = header->columns.place;
    if (header->format < 0 || place[0] < 0 || place[1] < 0 || place[2] < 0)
        return cgh_fail(error, CGH_INVALID,
                        "expected a PLY header with a known format, and vertices with x, y and z");
    return CGH_OK;
}

/* In text, `cell` counts along the line. */
static cgh_status read_number(const cgh_table *table, const ply_header *header,
                              cgh_number_type type, int *cell, double *number, cgh_error *error) {
    if (header->format == TEXT) {
        const int own = (*cell)++;
        if (cgh_table_number(table, own, number, NULL) == CGH_OK)
            return CGH_OK;
        *number = (double)NAN;
        return cgh_means_no_value(cgh_table_cell(table, own))
                   ? CGH_OK
                   : cgh_table_refuse(table, own, "a number", error);
    }
    uint8_t stored[8];
    if (fread(stored, (size_t)type.bytes, 1, table->file) != 1)
        return cgh_fail(error, CGH_INVALID, "the file ends early");
    *number = cgh_number_at(type, stored);
    return CGH_OK;
}

/* `numbers` gets one for each property. */
static cgh_status read_item(cgh_table *table, const ply_header *header, const ply_element *element,
                            double *numbers, cgh_error *error) {
    if (header->format == TEXT)
        CGH_TRY(cgh_table_next(table, error));
    if (header->format == TEXT && table->count == 0)
        return cgh_fail(error, CGH_INVALID, "the file ends early");
    int cell = 0;
    for (int i = 0; i < element->property_count; i++) {
        const ply_property *property = &header->properties[element->first_property + i];
        double length = 1;
        if (property->length_type.bytes)
            CGH_TRY(read_number(table, header, property->length_type, &cell, &length, error));
        for (int64_t item = 0; (double)item < length; item++)
            CGH_TRY(read_number(table, header, property->type, &cell, &numbers[i], error));
    }
    return header->format == TEXT && cell < table->count
               ? cgh_table_refuse(table, cell, "no more numbers than the header has properties",
                                  error)
               : CGH_OK;
}

cgh_status cgh_read_ply(cgh_table *table, cgh_point_reading *reading) {
    ply_header header = {.format = -1, .columns = cgh_no_columns(reading)};
    table->keeps_comments = false;
    CGH_TRY(read_header(table, &header, reading->error));
    const ply_element *vertices = &header.elements[header.element_count - 1];
    CGH_TRY(cgh_take_columns(reading, &header.columns, vertices->count));
    double numbers[MOST_PROPERTIES] = {0}, values[CGH_QUANTITIES];
    for (const ply_element *element = header.elements; element <= vertices; element++) {
        for (int64_t item = 0; element->property_count && item < (int64_t)element->count; item++) {
            cgh_status status = read_item(table, &header, element, numbers, reading->error);
            for (int quantity = 0; quantity < CGH_QUANTITIES; quantity++)
                values[quantity] = numbers[cgh_max(header.columns.place[quantity], 0)];
            if (status == CGH_OK && element == vertices)
                status = cgh_take_point(reading, values, 0);
            if (status != CGH_OK) {
                cgh_add_context(reading->error, "%s %" PRId64,
                                element == vertices ? "vertex" : "before the vertices, item", item);
                return status;
            }
        }
    }
    return CGH_OK;
}

static cgh_status restart(cgh_table *table, FILE *stream, ply_header *header, bool keeps_all,
                          cgh_error *error) {
    const cgh_point_reading reading = {&(cgh_point_request){0}, .error = error};
    *header = (ply_header){-1, .keeps_all = keeps_all, .columns = cgh_no_columns(&reading)};
    CGH_TRY(cgh_table_start(table, stream, error));
    return read_header(table, header, error);
}

static cgh_status check_mesh(cgh_table *table, FILE *stream, bool *has_faces, cgh_error *error) {
    ply_header header;
    CGH_TRY(restart(table, stream, &header, false, error));
    if (!(*has_faces = header.faces > 0))
        return CGH_OK;
    if (header.faces > CGH_MOST_TRIANGLES)
        return cgh_fail(error, CGH_INVALID, "expected at most %d triangles", CGH_MOST_TRIANGLES);
    CGH_TRY(restart(table, stream, &header, true, error));
    double numbers[MOST_PROPERTIES];
    for (const ply_element *element = header.elements;
         element < header.elements + header.element_count; element++) {
        if (element->count > 0 && !element->property_count)
            return cgh_fail(error, CGH_INVALID, "found a PLY element with no properties");
        for (int64_t item = 0; item < (int64_t)element->count; item++)
            CGH_TRY(read_item(table, &header, element, numbers, error));
    }
    return CGH_OK;
}

cgh_status cgh_check_ply_mesh(FILE *stream, bool *has_faces, cgh_error *error) {
    cgh_table table = {0};
    const cgh_status status = check_mesh(&table, stream, has_faces, error);
    cgh_table_free(&table);
    return status;
}
