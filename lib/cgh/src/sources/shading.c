/* The light that leaves a model's surface: its textures, and the lamp. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/vector.h"
#include "intensity.h"
#include "scales.h"
#include "solid.h"

enum { ALPHA = CGH_RGB };

/* ---- Textures ---- */

/* Of the triangles that wear each texture, on the texture and in space. */
static void sum_areas(const cgh_mesh *mesh, double (*areas)[2]) {
    for (const cgh_triangle *triangle = mesh->triangles;
         triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        const int texture = mesh->materials[triangle->material].texture;
        if (texture < 0)
            continue;
        float corners[2][3][3] = {0};
        for (int i = 0; i < 3; i++) {
            const cgh_vertex *vertex = &mesh->vertices[triangle->corners[i]];
            memcpy(corners[0][i], vertex->place, sizeof vertex->place);
            memcpy(corners[1][i], vertex->position, sizeof vertex->position);
        }
        for (int in_space = 0; in_space < 2; in_space++) {
            double normal[3];
            cgh_span_normal(corners[in_space][0], corners[in_space][1], corners[in_space][2],
                            normal);
            areas[texture][in_space] += sqrt(cgh_dot(normal, normal));
        }
    }
}

cgh_status cgh_survey_textures(cgh_solid *solid, cgh_error *error) {
    const cgh_mesh *mesh = &solid->mesh;
    double areas[CGH_MOST_PARTS][2] = {0};
    sum_areas(mesh, areas);
    if (!(solid->textures = calloc((size_t)mesh->texture_count + 1, sizeof *solid->textures)))
        return cgh_out_of_memory(error);
    for (int i = 0; i < mesh->texture_count; i++) {
        cgh_texture *texture = &solid->textures[i];
        CGH_TRY(cgh_raster_survey(mesh->textures[i], &texture->header, error));
        const double width = (double)texture->header.width, height = (double)texture->header.height;
        const double texels_a_sample =
            areas[i][1] > 0 ? solid->spacing * sqrt(areas[i][0] * width * height / areas[i][1]) : 1;
        texture->shrinkage = (int64_t)cgh_clamp(texels_a_sample, 1, fmax(width, height));
        texture->size[CGH_X] = cgh_divide_up(texture->header.width, texture->shrinkage);
        texture->size[CGH_Y] = cgh_divide_up(texture->header.height, texture->shrinkage);
    }
    return CGH_OK;
}

typedef struct texture_filling {
    cgh_texture *texture;
    cgh_decoder decoder;
} texture_filling;

static cgh_shrink shrink_of(int64_t fine, int64_t coarse) {
    return (cgh_shrink){0, (double)fine / (double)coarse, fine};
}

/* `fine` has room for a decoded row, `means` for a row of texels, and `samples` for a stored row.
 */
static cgh_status fill_texel_row(const texture_filling *filling, int64_t row, double *fine,
                                 double *means, void *samples, cgh_error *error) {
    cgh_raster *raster = filling->decoder.raster;
    const int64_t *size = filling->texture->size, width = size[CGH_X];
    const cgh_shrink down = shrink_of(raster->height, size[CGH_Y]);
    const cgh_span span = cgh_shrink_span(down, row);
    memset(means, 0, (size_t)((ALPHA + 1) * width) * sizeof *means);
    for (int64_t own = span.first; own < cgh_end(span); own++) {
        CGH_TRY(cgh_decode_row(&filling->decoder, own, cgh_raster_row(raster, own, samples), fine,
                               error));
        for (int i = 0; i <= ALPHA; i++)
            cgh_shrink_add(shrink_of(raster->width, width), fine + i * raster->width,
                           cgh_shrink_weight(down, row, own), means + i * width, width);
    }
    for (int64_t x = 0; x < width; x++)
        for (int i = 0; i <= ALPHA; i++)
            filling->texture->texels[row * width + x][i] = (float)means[i * width + x];
    return CGH_OK;
}

static cgh_status fill_texels(void *context, cgh_span rows, cgh_error *error) {
    const texture_filling *filling = context;
    const cgh_raster *raster = filling->decoder.raster;
    const int64_t length = (ALPHA + 1) * raster->width;
    double *room =
        malloc((size_t)(2 * length) * sizeof *room + (size_t)cgh_raster_row_bytes(raster));
    cgh_status status = room ? CGH_OK : cgh_out_of_memory(error);
    for (int64_t row = rows.first; status == CGH_OK && row < cgh_end(rows); row++)
        status = fill_texel_row(filling, row, room, room + length, room + 2 * length, error);
    free(room);
    return status;
}

static cgh_status use_texture(cgh_texture *texture, int threads, cgh_error *error) {
    texture_filling filling = {texture,
                               {.raster = &texture->header,
                                .values = cgh_usual_values(&texture->header),
                                .colours = CGH_RGB,
                                .wants_opacity = true,
                                .black_is_opaque = true,
                                .ignores_alpha = true}};
    CGH_TRY(cgh_settle_white(&texture->header, 0, &(cgh_error){""}, error));
    texture->texels =
        malloc((size_t)(texture->size[CGH_X] * texture->size[CGH_Y]) * sizeof *texture->texels);
    cgh_status status =
        texture->texels ? cgh_decoder_begin(&filling.decoder, error) : cgh_out_of_memory(error);
    if (status == CGH_OK)
        status = cgh_for_rows(threads, texture->size[CGH_Y], fill_texels, &filling, error);
    cgh_decoder_free(&filling.decoder);
    return status;
}

cgh_status cgh_load_texture(cgh_solid *solid, int index, int threads, cgh_error *error) {
    const cgh_file *file = solid->mesh.textures[index];
    cgh_texture *texture = &solid->textures[index];
    cgh_status status = cgh_raster_load(file, 0, NULL, &texture->header, error);
    if (status == CGH_OK && (status = use_texture(texture, threads, error)) != CGH_OK)
        cgh_add_context(error, "%s", file->path);
    cgh_raster_free(&texture->header);
    return status;
}

/* ---- Shading ---- */

static int64_t wrapped(int64_t index, int64_t count, cgh_wrap wrap) {
    if (index >= 0 && index < count)
        return index;
    const int64_t doubled = (index % (2 * count) + 2 * count) % (2 * count);
    return wrap == CGH_CLAMP    ? (index < 0 ? 0 : count - 1)
           : wrap == CGH_REPEAT ? doubled % count
                                : cgh_min(doubled, 2 * count - 1 - doubled);
}

static void look_up(const cgh_texture *texture, const cgh_wrap wrap[2], const float place[2],
                    float texel[ALPHA + 1]) {
    int64_t taps[2][2];
    float weights[2][2];
    for (int axis = 0; axis < 2; axis++) {
        const double position =
            cgh_clamp((double)place[axis] * (double)texture->size[axis] - 0.5, -0x1p52, 0x1p52);
        const double low = floor(position);
        weights[axis][0] = 1 - (weights[axis][1] = (float)(position - low));
        for (int i = 0; i < 2; i++)
            taps[axis][i] = wrapped((int64_t)low + i, texture->size[axis], wrap[axis]);
    }
    memset(texel, 0, (ALPHA + 1) * sizeof *texel);
    for (int i = 0; i < 4; i++) {
        const float *own =
            texture->texels[taps[CGH_Y][i / 2] * texture->size[CGH_X] + taps[CGH_X][i % 2]];
        for (int channel = 0; channel <= ALPHA; channel++)
            texel[channel] += weights[CGH_Y][i / 2] * weights[CGH_X][i % 2] * own[channel];
    }
}

/* A face that is turned away from every viewpoint shows its back, as the inside of a bowl does. */
static double brightness(const cgh_solid *solid, const float stored[3]) {
    const double *normal = CGH_WIDENED(stored[0], stored[1], stored[2]);
    const double length = sqrt(cgh_dot(normal, normal)), ambient = solid->model->ambient;
    const double side = normal[2] < -solid->steepest_sine * length ? -1 : 1;
    const double cosine =
        length > 0 ? side * cgh_dot(normal, solid->lamp) / length : solid->lamp[2];
    return ambient + (1 - ambient) * cgh_clamp(cosine, 0, 1);
}

bool cgh_shade(const cgh_solid *solid, const cgh_material *material, const cgh_vertex *surface,
               double amplitudes[CGH_RGB]) {
    float texel[ALPHA + 1] = {1, 1, 1, 1};
    if (material && material->texture >= 0) {
        look_up(&solid->textures[material->texture], material->wrap, surface->place, texel);
        if (texel[ALPHA] < material->cutoff)
            return false;
    }
    const double lit = brightness(solid, surface->normal);
    double light[CGH_RGB];
    for (int colour = 0; colour < CGH_RGB; colour++)
        light[colour] = lit * (double)texel[colour] * (double)surface->colour[colour];
    if (solid->scene->colours == 1)
        *light = cgh_luminance(light);
    for (int colour = 0; colour < CGH_RGB && colour < solid->scene->colours; colour++)
        amplitudes[colour] = solid->model->gain * sqrt(cgh_clamp(light[colour], 0, 1e18));
    return true;
}
