/* Tells meshes from clouds, refuses what is plainly too large, and finds a mesh's other files. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "mesh_readers.h"
#include "os/path.h"
#include "os/text.h"

enum { LARGEST_FILE_GIB = 2 };
/* At its peak assimp holds about this many bytes for each of the file's. */
enum { EXPANSION = 12 };

cgh_status cgh_check_mesh_memory(const cgh_mesh_reading *reading, double bytes) {
    if (bytes <= reading->memory)
        return CGH_OK;
    return cgh_fail(
        reading->error, CGH_NO_ROOM,
        "the job does not fit: reading this needs %s of memory, and the limit leaves %s",
        cgh_bytes_text(bytes).text, cgh_bytes_text(reading->memory).text);
}

/* ---- Parts ---- */

static cgh_status add_part(const cgh_mesh_reading *reading, bool is_embedded, char *name,
                           char *path, cgh_part **part) {
    cgh_mesh *mesh = reading->mesh;
    const bool has_room = mesh->file_count + mesh->embedded_count < CGH_MOST_PARTS;
    *part = has_room && name && path ? calloc(1, sizeof **part) : NULL;
    if (!*part) {
        free(name);
        free(path);
        return has_room ? cgh_out_of_memory(reading->error)
                        : cgh_fail(reading->error, CGH_INVALID,
                                   "expected at most %d textures and other files", CGH_MOST_PARTS);
    }
    (*part)->file = (cgh_file){name, path, .digest = NULL};
    if (reading->file->digest && !is_embedded)
        (*part)->file.digest = &(*part)->digest;
    mesh->parts[is_embedded ? CGH_MOST_PARTS - ++mesh->embedded_count : mesh->file_count++] = *part;
    return CGH_OK;
}

static int folder_length(const char *path) {
    return (int)(os_base_name(path) - path);
}

/* A part is named as the scene would name it, so that a recipe is the same from any folder. */
cgh_part *cgh_part_at(const cgh_mesh_reading *reading, const char *path, cgh_status *status) {
    const cgh_mesh *mesh = reading->mesh;
    *status = CGH_OK;
    for (int i = 0; i < mesh->file_count; i++)
        if (os_same_file(mesh->parts[i]->file.path, path))
            return mesh->parts[i];
    const cgh_file *model = reading->file;
    const int folder = folder_length(model->path);
    const bool is_beside =
        !strncmp(path, model->path, (size_t)folder) && !os_is_absolute(path + folder);
    cgh_error name; /* which is UTF-8, whatever the model holds */
    cgh_set_message(&name, "%.*s%s", is_beside ? folder_length(model->name) : 0, model->name,
                    path + (is_beside ? folder : 0));
    cgh_part *part;
    *status = add_part(reading, false, os_strdup(name.message), os_strdup(path), &part);
    return part;
}

static int index_of_texture(cgh_mesh *mesh, const cgh_file *file) {
    int index = 0;
    while (index < mesh->texture_count && mesh->textures[index] != file)
        index++;
    mesh->textures[index] = file;
    mesh->texture_count += index == mesh->texture_count;
    return index;
}

static os_path beside_model(const cgh_mesh_reading *reading, const char *name) {
    os_path folder = os_path_in("", reading->file->path);
    folder.text[os_is_absolute(name) ? 0 : folder_length(folder.text)] = '\0';
    return os_path_with(folder.text, name);
}

/* glTF writes a space as %20, and Windows writes backslashes. */
static os_path plain_name(const char *name, bool is_escaped) {
    os_path plain = {""};
    for (char *next = plain.text; *name && next < plain.text + OS_LONGEST_PATH; name++) {
        const bool is_code = is_escaped && *name == '%' && isxdigit((unsigned char)name[1]) &&
                             isxdigit((unsigned char)name[2]);
        *next++ = (char)(is_code         ? strtol((char[]){name[1], name[2], 0}, NULL, 16)
                         : *name == '\\' ? '/'
                                         : *name);
        name += is_code ? 2 : 0;
    }
    return plain;
}

/* Exporters often write a path on the author's machine, and put the file beside the model. */
cgh_status cgh_find_texture(const cgh_mesh_reading *reading, const char *name, int *texture) {
    const os_path plain = plain_name(name, reading->format == CGH_GLTF),
                  named = beside_model(reading, plain.text),
                  beside = beside_model(reading, os_base_name(plain.text));
    if (!os_exists(named.text) && !os_exists(beside.text))
        return cgh_fail(reading->error, CGH_INVALID, "its texture %s is missing", named.text);
    cgh_status status;
    const cgh_part *part =
        cgh_part_at(reading, os_exists(named.text) ? named.text : beside.text, &status);
    if (part)
        *texture = index_of_texture(reading->mesh, &part->file);
    return status;
}

cgh_status cgh_embed_texture(const cgh_mesh_reading *reading, int index, cgh_bytes bytes,
                             int *texture) {
    cgh_mesh *mesh = reading->mesh;
    cgh_text name;
    snprintf(name.text, sizeof name.text, "texture %d", index);
    for (*texture = 0; *texture < mesh->texture_count; ++*texture)
        if (mesh->textures[*texture]->embedded.data &&
            strcmp(mesh->textures[*texture]->name, name.text) == 0)
            return CGH_OK;
    cgh_part *part;
    CGH_TRY(add_part(reading, true, os_strdup(name.text), os_strdup(name.text), &part));
    uint8_t *copy = malloc((size_t)bytes.count + 1);
    if (!copy)
        return cgh_out_of_memory(reading->error);
    part->file.embedded = (cgh_bytes){memcpy(copy, bytes.data, (size_t)bytes.count), bytes.count};
    *texture = index_of_texture(mesh, &part->file);
    return CGH_OK;
}

void cgh_mesh_free(cgh_mesh *mesh) {
    for (int i = 0; i < CGH_MOST_PARTS; i++) {
        if (!mesh->parts[i])
            continue;
        free(mesh->parts[i]->file.name);
        free(mesh->parts[i]->file.path);
        free((void *)mesh->parts[i]->file.embedded.data);
        free(mesh->parts[i]);
    }
    free(mesh->vertices);
    free(mesh->triangles);
    free(mesh->materials);
}

/* ---- Formats ---- */

/* OBJ and binary STL have no mark, and assimp knows glTF only by its name. */
static cgh_status find_format(cgh_mesh_reading *reading, const char *start, FILE *stream) {
    static const char *const endings[] = {".obj", ".stl", ".gltf", ".glb", NULL};
    static const cgh_mesh_format formats[] = {CGH_OBJ, CGH_STL, CGH_GLTF, CGH_GLTF};
    static const char *const others[] = {".fbx", ".dae", ".3ds",  ".3mf", ".blend", ".step", ".stp",
                                         ".igs", ".off", ".usdz", ".usd", ".wrl",   ".x3d",  NULL};
    const char *dot = strrchr(os_base_name(reading->file->path), '.'), *ending = dot ? dot : "";
    const int known = cgh_find_name(endings, ending);
    if (strncmp(start, "ply", 3) == 0) {
        bool has_faces;
        CGH_TRY(cgh_check_ply_mesh(stream, &has_faces, reading->error));
        reading->format = has_faces ? CGH_PLY : CGH_NO_MESH;
    } else if (known >= 0) {
        reading->format = formats[known];
    } else if (cgh_find_name(others, ending) >= 0) {
        return cgh_fail(reading->error, CGH_INVALID,
                        "found a %s file; expected OBJ, STL, PLY, glTF or GLB, so export it as one "
                        "of those",
                        ending);
    }
    return CGH_OK;
}

/* assimp takes an STL in text that is cut between facets for a whole one. */
static bool is_cut_stl(const char *start, os_file file, int64_t bytes) {
    enum { COUNT_OFFSET = 80, FACET_BYTES = 50 };
    char end[512] = "";
    uint32_t facets = 0;
    const int64_t length = cgh_min(bytes, sizeof end - 1);
    os_read_at(file, COUNT_OFFSET, &facets, sizeof facets);
    os_read_at(file, bytes - length, end, length);
    return bytes != COUNT_OFFSET + 4 + FACET_BYTES * (int64_t)facets &&
           strncmp(start, "solid", 5) == 0 && !strstr(end, "endsolid");
}

static cgh_status read_opened(cgh_mesh_reading *reading, FILE *stream, int64_t bytes) {
    char start[8] = "";
    if (bytes > (int64_t)LARGEST_FILE_GIB << 30)
        return cgh_fail(reading->error, CGH_INVALID, "expected a file of at most %d GiB",
                        LARGEST_FILE_GIB);
    os_read_at(os_stream_file(stream), 0, start, cgh_min(bytes, sizeof start - 1));
    CGH_TRY(find_format(reading, start, stream));
    if (reading->format == CGH_NO_MESH)
        return CGH_OK;
    if (reading->format == CGH_STL && is_cut_stl(start, os_stream_file(stream), bytes))
        return cgh_fail(reading->error, CGH_INVALID, "the file ends early");
    CGH_TRY(cgh_check_mesh_memory(reading, EXPANSION * (double)bytes));
    return cgh_import_mesh(reading);
}

cgh_status cgh_read_mesh(const cgh_file *file, double memory, cgh_mesh *mesh, cgh_error *error) {
    if (cgh_is_in_memory(file))
        return CGH_OK;
    cgh_mesh_reading reading = {file, .memory = memory, .mesh = mesh, .error = error};
    FILE *stream;
    os_facts facts;
    cgh_status status = cgh_input_open(file->path, &stream, &facts, error);
    if (status == CGH_OK) {
        status = read_opened(&reading, stream, facts.bytes);
        status =
            cgh_input_close(stream, &facts, reading.format ? file->digest : NULL, status, error);
    }
    if (status != CGH_OK)
        cgh_add_context(error, "%s", file->path);
    return status;
}
