/* Jobs beyond memory, stopped again and again, under every kind of plan. */
#include "plan/planner.h"
#include "program.h"
#include "render/render.h"

static int stop_in_the_end(void *calls_left, double fraction) {
    return --*(int64_t *)calls_left < 0;
}

static void force_checkpoints(cgh_job *job) {
    const bool whole = !job->problem.freedom.divides, gpu = test_device != HIFFT_CPU;
    cgh_plan *plan = &job->plan;
    cgh_choice *choice = &plan->setting.choice;
    do {
        const bool in_files = whole || random_below(3);
        choice->fold = whole ? 1 : 1 + (int)random_below(4);
        choice->splits = whole ? 1 : 1 + (int)random_below(3);
        choice->bands = in_files ? 1 : 3 + (int)random_below(3);
        choice->field_place = in_files ? HIFFT_IN_FILES : HIFFT_ON_HOST;
        choice->slab_place = in_files && (whole || random_below(2))
                                 ? HIFFT_IN_FILES
                                 : (hifft_place)(gpu && random_below(2));
        choice->group = whole || choice->slab_place == HIFFT_IN_FILES
                            ? job->problem.plane_count
                            : 1 + (int)random_below(job->problem.plane_count);
    } while (!cgh_complete_plan(&job->problem, &job->resources.machine, plan));
    plan->panel_columns = 8 + random_below(16);
    plan->seconds = random_below(8) ? 1 : 1e6; /* which syncs the files */
    assert_true(choice->keeps_progress);
}

static const char *const FOLDERS[] = {"disk-1", "disk-2", NULL};
static cgh_error error;

/* Stops after that many calls of the progress function. Only a new start forces a plan. */
static cgh_status attempt(const char *output, int64_t calls, bool *has_resumed) {
    cgh_options options = test_options();
    options.resume = CGH_RESUME;
    options.scratch = FOLDERS;
    options.progress = stop_in_the_end;
    options.context = &calls;
    cgh_scene *scene;
    cgh_rendering rendering;
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    cgh_status status =
        cgh_rendering_begin(&rendering, scene, (cgh_target){.path = output}, &options, &error);
    *has_resumed = rendering.job.problem.earlier;
    if (status == CGH_OK && !*has_resumed)
        force_checkpoints(&rendering.job);
    if (status == CGH_OK)
        status = cgh_rendering_run(&rendering);
    cgh_rendering_end(&rendering);
    cgh_scene_destroy(scene);
    return status;
}

static void make_folders(void) {
    for (int i = 0; FOLDERS[i]; i++)
        assert_int_equal(cgh_make_folder(FOLDERS[i], NULL), CGH_OK);
}

/* Returns how many runs went on from an earlier one. */
static int finish_in_fits_and_starts(const char *output) {
    int resumed = 0;
    for (int64_t calls = 4;; calls += 1 + random_below(calls / 2)) {
        bool has_resumed;
        const cgh_status status = attempt(output, calls, &has_resumed);
        resumed += has_resumed;
        if (status == CGH_OK)
            return resumed;
        if (status != CGH_CANCELLED)
            fail_msg("%s", error.message);
        assert_false(exists(output));
    }
}

static void a_job_that_is_stopped_anywhere_ends_the_same(void **state) {
    make_folders();
    const int rounds = test_device == HIFFT_CPU ? 6 : 1;
    for (int index = 0; index < VARIED_SCENES; index++) {
        const char *output = format("h.%s", varied_scenes[index].extension),
                   *expected = format("expected.%s", varied_scenes[index].extension);
        int resumed = 0;
        for (int round = 0; round < rounds; round++) {
            write_varied_scene(index, 40 + random_below(40), 40 + random_below(60));
            render_to(expected);
            remove(output);
            resumed += finish_in_fits_and_starts(output);
            assert_same_hologram(output, expected);
            assert_int_equal(count_files("*.resume") + count_files("disk-*/*"), 0);
        }
        assert_in_range(resumed, rounds / 2, 1000);
    }
}

static void stop_with_progress(void) {
    bool has_resumed;
    remove("h.tif.resume/progress");
    for (int64_t calls = 4; !exists("h.tif.resume/progress"); calls += 2)
        assert_int_equal(attempt("h.tif", calls, &has_resumed), CGH_CANCELLED);
}

static const char *resume_refusal(void) {
    bool has_resumed;
    assert_int_equal(attempt("h.tif", INT64_MAX, &has_resumed), CGH_INVALID);
    assert_true(exists("h.tif.resume/progress"));
    return error.message;
}

static void a_changed_scene_input_or_scratch_file_is_refused(void **state) {
    make_folders();
    remove("h.tif");
    write_varied_scene(5, 50, 50);
    stop_with_progress();
    const char *scene = read_bytes("scene.json", NULL);
    size_t bytes;
    const char *image = read_bytes("image.npy", &bytes);

    write_varied_scene(5, 50, 51);
    assert_contains(resume_refusal(),
                    "the scene, or its `settings`, `tile` or `schedule`, has changed");
    write_text("scene.json", scene);
    assert_contains(resume_refusal(), "image.npy has changed");
    write_bytes("image.npy", image, bytes);
    expect_exit(0, "mv h.tif.resume original && cp -r original h.tif.resume");
    assert_contains(resume_refusal(), "it is a copy");
    expect_exit(0, "rm -r h.tif.resume && mv original h.tif.resume");
    assert_int_equal(rename("disk-2", "unmounted"), 0);
    make_folders();
    assert_contains(resume_refusal(), "is missing or cut short");
    char *record = read_bytes("h.tif.resume/progress", &bytes);
    record[bytes / 2] ^= 1;
    write_bytes("h.tif.resume/progress", record, bytes);
    assert_contains(resume_refusal(), "its record is damaged");
    assert_false(exists("h.tif"));
}

RUN_SUITE(TEST(a_job_that_is_stopped_anywhere_ends_the_same),
          TEST(a_changed_scene_input_or_scratch_file_is_refused))
