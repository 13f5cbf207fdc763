/* Hashes of files and of JSON. */
#ifndef CGH_DIGEST_H
#define CGH_DIGEST_H

#include "input.h"
#include "json_text.h"

/* Takes over the value, and treats NULL as a failed allocation. */
cgh_status cgh_json_digest(json_t *value, cgh_digest *digest, cgh_error *error);
/* Of the first `bytes` of an open file. */
cgh_status cgh_bytes_digest(os_file file, int64_t bytes, cgh_digest *digest, cgh_error *error);
/* Of a file's bytes, or of the samples of the image that is bound in its place. */
cgh_status cgh_file_digest(const cgh_file *file, cgh_digest *digest, cgh_error *error);

#endif
