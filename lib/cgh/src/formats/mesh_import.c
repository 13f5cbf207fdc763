/* From assimp's tree of nodes, meshes and materials to one list of triangles. */
#include "mesh_readers.h"

#ifndef CGH_ASSIMP
cgh_status cgh_import_mesh(const cgh_mesh_reading *reading) {
    return cgh_fail(reading->error, CGH_INVALID,
                    "found a mesh, and this build has no assimp to read one; expected a cloud");
}
#else
#include <stdlib.h>
#include <string.h>

#include "assimp.h"
#include "base/vector.h"

enum { DEEPEST_NODE = 256, MOST_VERTICES = 3 * CGH_MOST_TRIANGLES };

/* What a material gives to its vertices. */
typedef struct coat {
    ai_real colour[CGH_RGB];
    unsigned channel; /* of texture coordinates */
    bool is_read;
} coat;

typedef struct flattening {
    const cgh_mesh_reading *reading;
    const struct aiScene *scene;
    coat *coats;
    double vertices, triangles, others; /* counted before any is kept */
    double origin[3];                   /* floats keep more digits near it */
} flattening;

/* The upper three rows of a node's matrix. */
typedef struct pose {
    double rows[3][4];
} pose;

typedef cgh_status mesh_visitor(flattening *state, const struct aiMesh *part, const pose *at);

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static cgh_status visit_meshes(flattening *state, const struct aiNode *node, pose outer, int depth,
                               mesh_visitor *visit) {
    if (depth > DEEPEST_NODE)
        return cgh_fail(state->reading->error, CGH_INVALID, "expected nodes at most %d deep",
                        DEEPEST_NODE);
    ai_real own[4][4];
    memcpy(own, &node->mTransformation, sizeof own);
    pose at = {0};
    for (int i = 0; i < 3 * 4 * 4; i++)
        at.rows[i / 16][i % 4] += outer.rows[i / 16][i / 4 % 4] * (double)own[i / 4 % 4][i % 4];
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        CGH_TRY(visit(state, state->scene->mMeshes[node->mMeshes[i]], &at));
    for (unsigned i = 0; i < node->mNumChildren; i++)
        CGH_TRY(visit_meshes(state, node->mChildren[i], at, depth + 1, visit));
    return CGH_OK;
}

static cgh_status count_mesh(flattening *state, const struct aiMesh *part, const pose *at) {
    for (int axis = 0; axis < 3 && state->vertices == 0; axis++)
        state->origin[axis] = at->rows[axis][3];
    state->vertices += part->mNumVertices;
    for (unsigned i = 0; i < part->mNumFaces; i++)
        *(part->mFaces[i].mNumIndices == 3 ? &state->triangles : &state->others) += 1;
    if (state->triangles + state->others > CGH_MOST_TRIANGLES || state->vertices > MOST_VERTICES)
        return cgh_fail(state->reading->error, CGH_INVALID,
                        "expected at most %d triangles or points", CGH_MOST_TRIANGLES);
    return CGH_OK;
}

/* ---- Materials ---- */

static cgh_status take_texture(const flattening *state, const char *name, int *texture) {
    const cgh_mesh_reading *reading = state->reading;
    if (*name != '*')
        return cgh_find_texture(reading, name, texture);
    const uint64_t index = strtoull(name + 1, NULL, 10);
    const struct aiTexture *own =
        index < state->scene->mNumTextures ? state->scene->mTextures[index] : NULL;
    if (!own || own->mHeight != 0) /* with no height, the width counts a file's bytes */
        return cgh_fail(reading->error, CGH_INVALID, "its texture %s is missing", name + 1);
    return cgh_embed_texture(reading, (int)index,
                             (cgh_bytes){(const uint8_t *)own->pcData, own->mWidth}, texture);
}

static float cutoff_of(const struct aiMaterial *own) {
    struct aiString text;
    ai_real cutoff = 0.5F;
    if (!cgh_assimp_text(own, "$mat.gltf.alphaMode", 0, &text))
        return cgh_assimp_text(own, _AI_MATKEY_TEXTURE_BASE, aiTextureType_OPACITY, &text) ? cutoff
                                                                                           : 0;
    if (strcmp(text.data, "MASK") == 0)
        cgh_assimp_numbers(own, "$mat.gltf.alphaCutoff", 0, &cutoff, 1);
    return strcmp(text.data, "OPAQUE") == 0 ? 0 : cutoff;
}

static cgh_wrap wrap_of(const struct aiMaterial *own, const char *key) {
    ai_real mode = aiTextureMapMode_Wrap;
    cgh_assimp_numbers(own, key, aiTextureType_DIFFUSE, &mode, 1);
    return mode == aiTextureMapMode_Wrap     ? CGH_REPEAT
           : mode == aiTextureMapMode_Mirror ? CGH_MIRROR
                                             : CGH_CLAMP;
}

/* assimp makes up a grey for what has no material. In an OBJ, a texture replaces the colour. */
static cgh_status read_material(const flattening *state, unsigned index) {
    const cgh_mesh_reading *reading = state->reading;
    const struct aiMaterial *own = state->scene->mMaterials[index];
    coat *result = &state->coats[index];
    cgh_material *material = &reading->mesh->materials[index];
    *result = (coat){{1, 1, 1}, .is_read = true};
    *material = (cgh_material){
        -1,
        {wrap_of(own, _AI_MATKEY_MAPPINGMODE_U_BASE), wrap_of(own, _AI_MATKEY_MAPPINGMODE_V_BASE)},
        cutoff_of(own)};
    struct aiString name = {0}, texture;
    cgh_assimp_text(own, "?mat.name", 0, &name);
    const bool has_texture =
        cgh_assimp_text(own, _AI_MATKEY_TEXTURE_BASE, aiTextureType_DIFFUSE, &texture);
    if (reading->format == CGH_GLTF ||
        (reading->format == CGH_OBJ && !has_texture && reading->mesh->file_count > 0 &&
         strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0))
        cgh_assimp_numbers(own, "$clr.diffuse", 0, result->colour, CGH_RGB);
    ai_real channel = 0;
    cgh_assimp_numbers(own, _AI_MATKEY_UVWSRC_BASE, aiTextureType_DIFFUSE, &channel, 1);
    result->channel =
        channel > 0 && channel < AI_MAX_NUMBER_OF_TEXTURECOORDS ? (unsigned)channel : 0;
    return has_texture ? take_texture(state, texture.data, &material->texture) : CGH_OK;
}

/* ---- Vertices and triangles ---- */

static bool is_usable(double number) {
    return fabs(number) < 1e30;
}

static cgh_status take_vertex(const flattening *state, const struct aiMesh *part, unsigned index,
                              const pose *at, cgh_vertex *vertex) {
    const coat *own = &state->coats[part->mMaterialIndex];
    const struct aiVector3D p = part->mVertices[index],
                            n = part->mNormals ? part->mNormals[index] : (struct aiVector3D){0},
                            *places = part->mTextureCoords[own->channel];
    const struct aiColor4D tint =
        part->mColors[0] ? part->mColors[0][index] : (struct aiColor4D){1, 1, 1, 1};
    const double *stored = CGH_WIDENED(tint.r, tint.g, tint.b);
    double normal[3];
    bool is_right = true;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = at->rows[axis];
        double cofactors[3]; /* normals turn by the inverse of the transpose */
        cgh_cross(at->rows[(axis + 1) % 3], at->rows[(axis + 2) % 3], cofactors);
        normal[axis] = cgh_dot(cofactors, CGH_WIDENED(n.x, n.y, n.z)) * cgh_dot(cofactors, row);
        const double position =
            cgh_dot(row, CGH_WIDENED(p.x, p.y, p.z)) + (row[3] - state->origin[axis]);
        const double light =
            (double)own->colour[axis] * (state->reading->format == CGH_GLTF || !part->mColors[0]
                                             ? stored[axis]
                                             : cgh_srgb_to_linear(stored[axis]));
        is_right &= is_usable(position) && is_usable(light);
        vertex->position[axis] = is_right ? (float)position : 0;
        vertex->colour[axis] = is_right ? (float)cgh_clamp(light, 0, 1e12) : 0;
    }
    cgh_store_direction(normal, vertex->normal);
    vertex->place[CGH_X] = places ? places[index].x : 0;
    vertex->place[CGH_Y] = places ? 1 - places[index].y : 0;
    if (!is_right || !is_usable((double)vertex->place[CGH_X]) ||
        !is_usable((double)vertex->place[CGH_Y]))
        return cgh_fail(
            state->reading->error, CGH_INVALID,
            "found a vertex whose position, colour or place on its texture is not finite");
    return CGH_OK;
}

static cgh_status take_mesh(flattening *state, const struct aiMesh *part, const pose *at) {
    cgh_mesh *mesh = state->reading->mesh;
    const uint32_t first = (uint32_t)mesh->vertex_count;
    double across[3];
    cgh_cross(at->rows[0], at->rows[1], across);
    const bool is_mirrored = cgh_dot(across, at->rows[2]) < 0;
    if (!state->coats[part->mMaterialIndex].is_read)
        CGH_TRY(read_material(state, part->mMaterialIndex));
    if (mesh->materials[part->mMaterialIndex].texture >= 0 &&
        !part->mTextureCoords[state->coats[part->mMaterialIndex].channel])
        cgh_set_message(&mesh->doubt, "a part has a texture but no coordinates on it");
    for (unsigned i = 0; i < part->mNumVertices; i++)
        CGH_TRY(take_vertex(state, part, i, at, &mesh->vertices[mesh->vertex_count++]));
    for (const struct aiFace *face = part->mFaces; face < part->mFaces + part->mNumFaces; face++) {
        if (face->mNumIndices != 3)
            continue;
        const unsigned *corners = face->mIndices;
        mesh->triangles[mesh->triangle_count++] =
            (cgh_triangle){{first + corners[0], first + corners[1 + is_mirrored],
                            first + corners[2 - is_mirrored]},
                           .material = (int32_t)part->mMaterialIndex};
    }
    return CGH_OK;
}

static cgh_status flatten(flattening *state) {
    static const pose unmoved = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const cgh_mesh_reading *reading = state->reading;
    const struct aiScene *scene = state->scene;
    cgh_mesh *mesh = reading->mesh;
    const struct aiNode *root = scene->mRootNode;
    if (root)
        CGH_TRY(visit_meshes(state, root, unmoved, 0, count_mesh));
    if (!root || state->vertices == 0)
        return cgh_fail(reading->error, CGH_INVALID, "found no triangles and no points");
    CGH_TRY(cgh_check_mesh_memory(reading, 2 * cgh_mesh_bytes(state->vertices, state->triangles)));
    mesh->material_count = (int)scene->mNumMaterials;
    mesh->vertices = malloc((size_t)state->vertices * sizeof *mesh->vertices);
    mesh->triangles = malloc(((size_t)state->triangles + 1) * sizeof *mesh->triangles);
    mesh->materials = calloc(scene->mNumMaterials + 1, sizeof *mesh->materials);
    state->coats = calloc(scene->mNumMaterials + 1, sizeof *state->coats);
    if (!mesh->vertices || !mesh->triangles || !mesh->materials || !state->coats)
        return cgh_out_of_memory(reading->error);
    if (state->triangles > 0 && state->others > 0)
        cgh_set_message(&mesh->doubt, "its %.0f lines and points are left out", state->others);
    return visit_meshes(state, root, unmoved, 0, take_mesh);
}

cgh_status cgh_import_mesh(const cgh_mesh_reading *reading) {
    flattening state = {.reading = reading};
    CGH_TRY(cgh_assimp_import(reading, &state.scene));
    const cgh_status status = flatten(&state);
    free(state.coats);
    cgh_assimp_release(state.scene);
    return status;
}
#endif
