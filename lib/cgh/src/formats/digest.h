/* SHA-256, as 64 hexadecimal digits. */
#ifndef CGH_DIGEST_H
#define CGH_DIGEST_H

#include "input.h"
#include "json_text.h"

typedef struct cgh_digest {
    char text[65];
} cgh_digest;

/* Takes over the value, and treats NULL as a failed allocation. */
cgh_status cgh_json_digest(json_t *value, cgh_digest *digest, cgh_error *error);
/* Of a file's bytes, or of the samples of the image that is bound in its place. */
cgh_status cgh_file_digest(const cgh_file *file, cgh_digest *digest, cgh_error *error);

#endif
