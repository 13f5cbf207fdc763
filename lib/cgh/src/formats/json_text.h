#ifndef CGH_JSON_TEXT_H
#define CGH_JSON_TEXT_H

#include <jansson.h>

#include "base/base.h"

/* Use this in place of json_dumps, which can drop a key when memory runs out. The caller frees the
 * text, which is NULL if there is no memory. */
char *cgh_json_dump(const json_t *value, size_t flags);

/* Use this in place of json_loadb, which can abort where threads have different locales. A zero
 * byte must follow the text. `problem` may be NULL. */
json_t *cgh_json_parse(const char *text, size_t length, size_t flags, json_error_t *problem);

/* Sends the value's text, of any length, to the options' message function if there is one. */
cgh_status cgh_send_json(const cgh_options *options, cgh_message_kind kind, const json_t *value,
                         size_t flags, cgh_error *error);

#endif
