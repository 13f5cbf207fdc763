#include "packing.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <zlib.h>

/* zlib's sizes have 32 bits on Windows. */
static const size_t MOST_VALUES = (uLong)-1 / 4;

json_t *cgh_pack_table(const uint16_t *table, size_t count) {
    if (count > MOST_VALUES)
        return NULL;
    uLongf bytes = compressBound(2 * (uLong)count);
    uint16_t *steps = malloc(2 * count + bytes + BASE64_ENCODE_RAW_LENGTH(bytes));
    if (!steps)
        return NULL;
    uint8_t *deflated = (uint8_t *)(steps + count);
    char *text = (char *)deflated + bytes;
    for (size_t i = 0; i < count; i++)
        steps[i] = (uint16_t)(table[i] - (i ? table[i - 1] : 0));
    json_t *packed = NULL;
    if (compress2(deflated, &bytes, (const Bytef *)steps, 2 * (uLong)count, Z_BEST_SPEED) == Z_OK) {
        base64_encode_raw(text, bytes, deflated);
        packed = json_stringn_nocheck(text, BASE64_ENCODE_RAW_LENGTH(bytes));
    }
    free(steps);
    return packed;
}

bool cgh_unpack_table(const json_t *packed, size_t count, uint16_t **table) {
    const size_t length = json_string_length(packed);
    size_t bytes = length;
    uLongf unpacked = 2 * (uLong)count;
    uint8_t *deflated = malloc(length + 1);
    uint16_t *values = *table = calloc(count, sizeof(uint16_t));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    const bool whole =
        deflated && values &&
        base64_decode_update(&decoder, &bytes, deflated, length, json_string_value(packed)) &&
        uncompress((Bytef *)values, &unpacked, deflated, (uLong)bytes) == Z_OK &&
        unpacked == 2 * count;
    for (size_t i = 1; whole && i < count; i++)
        values[i] = (uint16_t)(values[i] + values[i - 1]);
    free(deflated);
    return whole;
}
