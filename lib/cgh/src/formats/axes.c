#include "axes.h"

#include "readers.h"

enum { MOST_PAGES = 1 << 20 };

bool cgh_choose_axes(cgh_shape shape, cgh_use use, cgh_raster *raster, cgh_image_axes *found) {
    const int64_t *sides = shape.sides;
    const int axes = shape.axes;
    int counted = axes; /* without the ones at the front */
    while (counted > 3 && sides[axes - counted] == 1)
        counted--;
    if (axes < 2)
        return false;
    const int64_t before = axes >= 3 ? sides[axes - 3] : 1, last = sides[axes - 1];
    if (use == CGH_FOR_PICTURE && counted == 3 && before == 3 && (last == 3 || last == 4))
        return false;
    const bool channels_last =
        axes >= 3 && last >= 1 && last <= 4 && (before != 3 || use == CGH_FOR_POINTS);
    /* A hologram's colours and subframes are pages, unless Fortran order has interleaved them. */
    const bool is_two_reals = before == 2 && shape.type.kind == 'f';
    const bool channels_first =
        axes >= 3 && !channels_last &&
        (use == CGH_FOR_HOLOGRAM ? is_two_reals || (shape.by_columns && before == 3)
                                 : before == 3 || before == 4);
    const int of_rows = axes - 2 - channels_last;
    *found = (cgh_image_axes){of_rows,
                              channels_last    ? axes - 1
                              : channels_first ? axes - 3
                                               : -1,
                              of_rows - channels_first};
    double pages = 1;
    for (int axis = 0; axis < found->page_axes; axis++)
        pages *= (double)sides[axis];
    cgh_set_channels(raster, found->of_channels < 0 ? 1 : sides[found->of_channels]);
    raster->pages = (int)cgh_clamp(pages, 0, MOST_PAGES);
    raster->height = sides[of_rows];
    raster->width = sides[of_rows + 1];
    return pages >= 1 && pages <= (shape.by_columns ? 1 : MOST_PAGES);
}

cgh_status cgh_refuse_shape(const char *shape, cgh_error *error) {
    return cgh_fail(error, CGH_INVALID,
                    "found the shape %s; expected (height, width), with any channels plainly first "
                    "or last, and any stack of such images in C order",
                    shape);
}
