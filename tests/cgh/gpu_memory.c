/* Another program takes the GPU's memory after a job has been planned. */
#include "render/render.h"
#include "scenes.h"

static void a_gpu_that_runs_out_gives_no_file_and_recovers(void **state) {
    write_point(1, 1, 0, 0);
    write_scene("'size': 12000, 'encoding': 'binary'", "'fit': 'stretch', 'phase': 'random'");
    write_text("h.tif", "earlier");
    cgh_scene *scene;
    cgh_rendering rendering;
    cgh_error error;
    cgh_options options = test_options();
    assert_int_equal(cgh_workspace_create(&options.workspace, NULL), CGH_OK);
    assert_int_equal(cgh_scene_load("scene.json", NULL, 0, &scene, NULL), CGH_OK);
    assert_int_equal(
        cgh_rendering_begin(&rendering, scene, (cgh_target){.path = "h.tif"}, &options, &error),
        CGH_OK);

    hifft_engine *rival;
    void *taken;
    assert_int_equal(hifft_engine_create(NULL, &rival, NULL), HIFFT_OK);
    const int64_t bytes = hifft_engine_info(rival)->gpu_budget - (400 << 20);
    assert_int_equal(hifft_upload(rival, NULL, bytes, &taken, NULL), HIFFT_OK);
    assert_int_equal(cgh_rendering_run(&rendering), CGH_NO_ROOM);
    cgh_rendering_end(&rendering);
    assert_contains(error.message, "GPU");
    assert_string_equal(read_bytes("h.tif", NULL), "earlier");
    assert_int_equal(count_files("h.*"), 1);

    hifft_release(rival, taken, bytes);
    hifft_engine_destroy(rival);
    assert_int_equal(cgh_render(scene, "h.tif", &options, &error), CGH_OK);
    cgh_workspace_destroy(options.workspace);
    cgh_scene_destroy(scene);
}

RUN_SUITE(TEST(a_gpu_that_runs_out_gives_no_file_and_recovers))
