#include "entries.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/output.h"
#include "os/text.h"
#include "run/report.h"
#include "scene/node.h"
#include "sources/maps.h"

enum { MOST_ENTRIES = 1 << 22, LAST_FRAME = 999999999 };

static cgh_status check_batch(cgh_batch *batch, const cgh_caller *caller) {
    cgh_error *error = caller->error;
    const cgh_writer *writer;
    CGH_TRY(cgh_writer_of(NULL, &writer, error));
    const char *format = batch->format ? batch->format : *writer->extensions;
    if (!(writer = cgh_find_writer(format)))
        return cgh_fail(error, CGH_INVALID, "%s: found \"%s\"; expected %s",
                        CGH_NAME(caller, "format"), format, cgh_list_extensions("").message);
    batch->format = writer->extensions[cgh_find_name(writer->extensions, format)];
    if (!batch->inputs || !*batch->inputs || !batch->folder || !*batch->folder)
        return cgh_fail(error, CGH_INVALID, "expected scenes, and a folder for their holograms");
    if (batch->first_frame < 0 || batch->frame_count < 0 || batch->frame_count > MOST_ENTRIES ||
        batch->first_frame > LAST_FRAME + 1 - batch->frame_count)
        return cgh_fail(error, CGH_INVALID, "%s: expected at most %d frames, from 0 to %d",
                        CGH_NAME(caller, "frame_count"), MOST_ENTRIES, LAST_FRAME);
    batch->shard_count = batch->shard_count ? batch->shard_count : 1;
    if (batch->shard < 0 || batch->shard >= batch->shard_count)
        return cgh_fail(error, CGH_INVALID, "%s: found %d/%d; expected I/N, with I from 0 to N - 1",
                        CGH_NAME(caller, "shard"), batch->shard, batch->shard_count);
    return CGH_OK;
}

static cgh_status add_source(cgh_entries *entries, const char *path, cgh_error *error) {
    const int64_t count = entries->source_count;
    if ((count & (count - 1)) == 0) {
        cgh_scene_source *grown =
            realloc(entries->sources, (size_t)(2 * count + 1) * sizeof *grown);
        if (!grown)
            return cgh_out_of_memory(error);
        entries->sources = grown;
    }
    entries->sources[entries->source_count++] = (cgh_scene_source){.path = os_strdup(path)};
    return entries->sources[count].path ? CGH_OK : cgh_out_of_memory(error);
}

static bool ends_in(const char *name, const char *end) {
    return strlen(name) >= strlen(end) &&
           os_strcasecmp(name + strlen(name) - strlen(end), end) == 0;
}

/* Hidden files include the "._" twins that macOS leaves. The others here are our own outputs. */
static bool is_scene(const char *name) {
    return *name != '.' && ends_in(name, ".json") && !cgh_is_sidecar(name) &&
           !ends_in(name, ".tiles.json");
}

typedef struct scene_folder {
    cgh_entries *entries;
    const char *path;
    bool has_json;
    cgh_status status;
    cgh_error *error;
} scene_folder;

static bool add_if_scene(void *context, const char *name) {
    scene_folder *folder = context;
    if (!is_scene(name))
        return true;
    folder->has_json = true;
    const os_path path = os_path_in(folder->path, name);
    if (!cgh_is_report(path.text))
        folder->status = add_source(folder->entries, path.text, folder->error);
    return folder->status == CGH_OK;
}

static cgh_status add_folder(cgh_entries *entries, const char *path, cgh_caller *caller) {
    cgh_error *error = caller->error;
    scene_folder folder = {.entries = entries, .path = path, .error = error};
    const int problem = os_list_folder(path, add_if_scene, &folder);
    if (problem)
        return cgh_fail(error, cgh_input_status(problem), "%s: cannot read: %s", path,
                        strerror(problem));
    if (!folder.has_json)
        cgh_say(caller, CGH_WARNING, "%s: found no .json scenes in it", path);
    return folder.status;
}

static os_path stem_of(const char *path) {
    const char *name = os_base_name(path), *dot = strrchr(name, '.');
    os_path stem;
    snprintf(stem.text, sizeof stem.text, "%.*s",
             (int)(dot > name ? dot - name : (int)strlen(name)), name);
    return stem;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const cgh_scene_source *)a)->path, ((const cgh_scene_source *)b)->path);
}

/* A scene that is named twice is rendered once. */
static cgh_status find_rivals(cgh_entries *entries, cgh_error *error) {
    json_t *firsts = json_object();
    int failures = 0;
    int64_t kept = 0;
    for (int64_t i = 0; i < entries->source_count; i++) {
        cgh_scene_source source = entries->sources[i];
        const os_path stem = stem_of(source.path);
        const json_t *first = json_object_get(firsts, stem.text);
        if (first)
            source.rival = entries->sources[json_integer_value(first)].path;
        else
            failures |= json_object_set_new_nocheck(firsts, stem.text, json_integer(kept));
        if (os_same_file(source.path, source.rival))
            free(source.path);
        else
            entries->sources[kept++] = source;
    }
    entries->source_count = kept;
    json_decref(firsts);
    return failures ? cgh_out_of_memory(error) : CGH_OK;
}

cgh_status cgh_entries_list(const cgh_batch *given, cgh_caller *caller, cgh_entries *entries) {
    cgh_error *error = caller->error;
    *entries = (cgh_entries){.caller = caller};
    const cgh_batch *batch = &entries->batch;
    CGH_TRY(cgh_read_sized(&entries->batch, sizeof *batch, given, error));
    CGH_TRY(check_batch(&entries->batch, caller));
    for (const char *const *input = batch->inputs; *input; input++) {
        CGH_TRY(os_is_folder(*input) ? add_folder(entries, *input, caller)
                                     : add_source(entries, *input, error));
    }
    if (entries->source_count == 0)
        return cgh_fail(error, CGH_INVALID, "%s: found no .json scenes in it%s", *batch->inputs,
                        batch->inputs[1] ? ", or in the other folders" : "");
    if (entries->source_count > 1)
        qsort(entries->sources, (size_t)entries->source_count, sizeof *entries->sources, by_path);
    CGH_TRY(find_rivals(entries, error));
    const int64_t frames = cgh_max(batch->frame_count, 1), total = entries->source_count * frames;
    if (total > MOST_ENTRIES)
        return cgh_fail(error, CGH_INVALID,
                        "found %" PRId64 " holograms; expected at most %d in a batch", total,
                        MOST_ENTRIES);
    entries->items = calloc((size_t)(total / batch->shard_count + 1), sizeof(cgh_entry));
    if (!entries->items)
        return cgh_out_of_memory(error);
    for (int64_t i = batch->shard; i < total; i += batch->shard_count)
        entries->items[entries->count++] = (cgh_entry){
            .source = &entries->sources[i / frames],
            .frame = batch->frame_count ? batch->first_frame + i % frames : CGH_NO_FRAME};
    return CGH_OK;
}

void cgh_entries_free(cgh_entries *entries) {
    for (int64_t i = 0; i < entries->source_count; i++)
        free(entries->sources[i].path);
    for (int64_t i = 0; i < entries->count; i++) {
        free(entries->items[i].message);
        json_decref(entries->items[i].optimization);
    }
    free(entries->sources);
    free(entries->items);
}

os_path cgh_entry_output(const cgh_entries *entries, const cgh_entry *entry, const char *folder) {
    cgh_text number = {""};
    if (entry->frame != CGH_NO_FRAME)
        snprintf(number.text, sizeof number.text, "-%04" PRId64, entry->frame);
    os_path name;
    snprintf(name.text, sizeof name.text, "%.1000s%s.%s", stem_of(entry->source->path).text,
             number.text, entries->batch.format);
    return os_path_in(folder, name.text);
}

cgh_status cgh_entry_load(const cgh_entries *entries, const cgh_entry *entry, cgh_scene **scene,
                          cgh_error *error) {
    const cgh_scene_source *source = entry->source;
    size_t settings = 0;
    while (entries->batch.settings && entries->batch.settings[settings])
        settings++;
    CGH_TRY(cgh_scene_load_frame(source->path, entries->batch.settings, settings, entry->frame,
                                 entries->caller->options.memory, scene, error));
    cgh_depth *depth = cgh_scene_depth(*scene);
    /* With no usable extent, each frame is refused in its own words. */
    if (depth)
        cgh_set_depth_range(depth, &source->depth_extent, NULL);
    bool is_numbered = entry->frame == CGH_NO_FRAME;
    for (int i = 0; i < cgh_scene_file_count(*scene); i++)
        is_numbered |= cgh_scene_file(*scene, i)->is_numbered;
    if (!is_numbered)
        return cgh_fail(error, CGH_INVALID, "%s: expected %%04d in the name of a file, for %s",
                        source->path, CGH_NAME(entries->caller, "frame_count"));
    return CGH_OK;
}
