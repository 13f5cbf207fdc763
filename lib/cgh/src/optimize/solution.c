#include "solution.h"

#include <string.h>

cgh_solution_form cgh_form_of(const cgh_scene *scene, int64_t bytes) {
    cgh_solution_form form = {.bytes = bytes,
                              .subframes = scene->subframes,
                              .precision = (int32_t)scene->precision,
                              .has_spots = cgh_has_spots(scene),
                              .is_far = scene->far.present,
                              .is_real = cgh_is_real(scene->encoding),
                              .has_iris = scene->iris > 0};
    memcpy(form.size, scene->size, sizeof form.size);
    memcpy(form.pitch, scene->pitch, sizeof form.pitch);
    memcpy(form.angle, scene->angle, sizeof form.angle);
    memcpy(form.wavelength, scene->wavelength, (size_t)scene->colours * sizeof(double));
    return form;
}

bool cgh_solution_suits(const cgh_solution *solution, const cgh_solution_form *form) {
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the doubles are copies */
    return memcmp(&solution->form, form, sizeof *form) == 0;
}
