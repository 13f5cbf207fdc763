#include "mesh_readers.h"

#ifdef CGH_ASSIMP
#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <stdlib.h>
#include <string.h>

#include "assimp.h"
#include "os/library.h"
#include "os/path.h"
#include "os/text.h"
#include "os/thread.h"

#define FUNCTIONS(ROW)           \
    ROW(aiImportFileEx)          \
    ROW(aiReleaseImport)         \
    ROW(aiGetErrorString)        \
    ROW(aiGetMaterialFloatArray) \
    ROW(aiGetMaterialString)

/* The lock also guards assimp's last error, of which the process has one. */
static os_mutex lock;
static struct {
#define DECLARE(name) __typeof__(name) *(name);
    FUNCTIONS(DECLARE)
    bool is_loaded;
} assimp;

static cgh_status load(cgh_error *error) {
    if (assimp.is_loaded)
        return CGH_OK;
    os_library *library = os_library_load(CGH_ASSIMP, false);
#define FIND(name) &&os_library_find(library, #name, &assimp.name)
    assimp.is_loaded = library FUNCTIONS(FIND);
    return assimp.is_loaded ? CGH_OK
                            : cgh_fail(error, CGH_FAILED, "meshes need the assimp library: %s",
                                       os_library_error());
}

/* ---- Its files, which go through ours so that they are checked and hashed ---- */

typedef struct importing {
    const cgh_mesh_reading *reading;
    cgh_status status; /* of the first failure that is ours */
    os_path missing;   /* assimp tries several spellings; this is the first */
} importing;

typedef struct open_file {
    struct aiFile calls;
    FILE *stream;
    os_facts facts;
    int64_t start, at; /* it sees the file from `start`, and `at` counts from there */
    cgh_part *part;    /* NULL for the model itself */
} open_file;

static size_t read_items(struct aiFile *calls, char *items, size_t size, size_t count) {
    open_file *file = (open_file *)calls;
    const size_t left = (size_t)(file->facts.bytes - file->start - file->at),
                 bytes = size && count <= left / size ? size * count : left;
    if (!size || os_read_at(os_stream_file(file->stream), file->start + file->at, items,
                            (int64_t)bytes) != 0)
        return 0;
    file->at += (int64_t)bytes;
    return bytes / size;
}

static size_t tell(struct aiFile *calls) {
    return (size_t)((open_file *)calls)->at;
}

static size_t size_of(struct aiFile *calls) {
    const open_file *file = (open_file *)calls;
    return (size_t)(file->facts.bytes - file->start);
}

static enum aiReturn seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    const size_t place = offset + (origin == aiOrigin_CUR   ? tell(calls)
                                   : origin == aiOrigin_END ? size_of(calls)
                                                            : 0);
    if (place > size_of(calls))
        return aiReturn_FAILURE;
    ((open_file *)calls)->at = (int64_t)place;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_for_assimp(struct aiFileIO *system, const char *path, const char *mode) {
    (void)mode;
    importing *state = (importing *)system->UserData;
    const cgh_mesh_reading *reading = state->reading;
    open_file own = {
        {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
        .at = 0};
    if (state->status != CGH_OK)
        return NULL;
    if (!os_exists(path) || os_is_folder(path)) {
        if (!*state->missing.text)
            state->missing = os_path_in("", path);
        return NULL;
    }
    if ((state->status = cgh_input_open(path, &own.stream, &own.facts, reading->error)) != CGH_OK) {
        cgh_add_context(reading->error, "%s", path);
        return NULL;
    }
    if (!os_same_file(path, reading->file->path)) {
        *state->missing.text = '\0';
        state->status = cgh_check_mesh_memory(reading, 2 * (double)own.facts.bytes);
        own.part = state->status == CGH_OK ? cgh_part_at(reading, path, &state->status) : NULL;
    }
    /* After a byte-order mark, assimp would drop an OBJ's first line. */
    char mark[3] = "";
    os_read_at(os_stream_file(own.stream), 0, mark, sizeof mark);
    if (!(own.part && reading->format == CGH_GLTF) && memcmp(mark, "\xEF\xBB\xBF", 3) == 0)
        own.start = sizeof mark;
    open_file *file = state->status == CGH_OK ? malloc(sizeof *file) : NULL;
    if (file) {
        *file = own;
        return &file->calls;
    }
    if (state->status == CGH_OK)
        state->status = cgh_out_of_memory(reading->error);
    fclose(own.stream);
    return NULL;
}

static void close_for_assimp(struct aiFileIO *system, struct aiFile *calls) {
    importing *state = (importing *)system->UserData;
    open_file *file = (open_file *)calls;
    if (!file)
        return;
    cgh_digest *digest = file->part ? file->part->file.digest : NULL;
    state->status =
        cgh_input_close(file->stream, &file->facts, digest && !*digest->text ? digest : NULL,
                        state->status, state->reading->error);
    free(file);
}

/* ---- Importing ---- */

static cgh_status import(const cgh_mesh_reading *reading, const struct aiScene **scene) {
    CGH_TRY(load(reading->error));
    importing state = {.reading = reading};
    struct aiFileIO files = {open_for_assimp, close_for_assimp, (aiUserData)&state};
    *scene = assimp.aiImportFileEx(reading->file->path,
                                   aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                       aiProcess_TransformUVCoords,
                                   &files);
    CGH_TRY(state.status);
    if (!*scene && *state.missing.text && reading->format == CGH_GLTF)
        return cgh_fail(reading->error, CGH_INVALID, "its buffer %s is missing",
                        state.missing.text);
    if (!*scene && strstr(assimp.aiGetErrorString(), "bad_alloc"))
        return cgh_out_of_memory(reading->error);
    if (!*scene && reading->format == CGH_OBJ && strstr(assimp.aiGetErrorString(), "no faces"))
        return cgh_fail(reading->error, CGH_INVALID,
                        "found no faces; expected a whole mesh, or a cloud as PLY, CSV or .npy");
    if (!*scene)
        return cgh_fail(reading->error, CGH_INVALID,
                        "a damaged, truncated or unsupported model: %s", assimp.aiGetErrorString());
    if (*state.missing.text)
        cgh_set_message(&reading->mesh->doubt, "%s is missing, so its colours are left out",
                        state.missing.text);
    return CGH_OK;
}

cgh_status cgh_assimp_import(const cgh_mesh_reading *reading, const struct aiScene **scene) {
    *scene = NULL;
    os_lock(&lock);
    const cgh_status status = import(reading, scene);
    os_unlock(&lock);
    if (status != CGH_OK && *scene)
        cgh_assimp_release(*scene);
    return status;
}

void cgh_assimp_release(const struct aiScene *scene) {
    assimp.aiReleaseImport(scene);
}

bool cgh_assimp_numbers(const struct aiMaterial *material, const char *key, unsigned type,
                        ai_real *numbers, unsigned count) {
    return assimp.aiGetMaterialFloatArray(material, key, type, 0, numbers, &count) ==
           aiReturn_SUCCESS;
}

bool cgh_assimp_text(const struct aiMaterial *material, const char *key, unsigned type,
                     struct aiString *text) {
    return assimp.aiGetMaterialString(material, key, type, 0, text) == aiReturn_SUCCESS;
}
#endif
