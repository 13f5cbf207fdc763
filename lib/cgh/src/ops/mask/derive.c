#include "ops/ops.h"

/* A kernel would narrow the double again for each value. */
void cgh_derive_mask(void *arguments) {
    cgh_layer_args *args = arguments;
    args->narrow_behind = (float)args->behind;
}
