/* A model's files, as people save them and as they get damaged. */
#include <sys/stat.h>

#include "formats/digest.h"
#include "program.h"
#include "reading.h"
#include "solids.h"

#define UNLIT "'light': {'ambient': 1}"
#define RGB "'wavelength': ['638nm', '520nm', '450nm']"

static const float CORNERS[6][3] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0},
                                    {-1, -1, 0}, {1, 1, 0},  {-1, 1, 0}};
static const char SQUARE[] =
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "usemtl paint\nf 1/1 2/2 3/3 4/4\n";
static const char PLY_SQUARE[] =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
    "z\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n"
    "property list uchar int vertex_indices\nend_header\n"
    "-1 -1 0 255 188 0\n1 -1 0 255 188 0\n1 1 0 255 188 0\n-1 1 0 255 188 0\n4 0 1 2 3\n";

/* Its upper left quarter is white, its upper right half as bright, and the rest black. */
static void write_texture(const char *path) {
    const array levels = new_array(16, 16);
    for (int i = 0; i < 8 * 16; i++)
        levels.values[i] = i % 16 < 8 ? 255 : 188;
    write_png(path, levels, 8, false);
}

static void assert_textured(const char *file, double factor) {
    const array picture = picture_of("", format("'file': '%s', " UNLIT, file));
    assert_no_warnings();
    assert_near(shade_at(picture, 0, -0.5, 0.5), factor, 1e-4);
    assert_near(shade_at(picture, 0, 0.5, 0.5), 0.503 * factor, 1e-3);
    assert_near(shade_at(picture, 0, -0.5, -0.5), 0, 1e-4);
}

static const char *refusal_of(const char *file) {
    write_model("'size': 16", format("'file': '%s'", file));
    const char *message = refusal();
    assert_contains(message, format("scene.json: model.file: %s: ", file));
    return message;
}

static void assert_input(int index, const char *name) {
    cgh_digest digest;
    assert_int_equal(cgh_file_digest(&(cgh_file){.path = (char *)name}, &digest, NULL), CGH_OK);
    json_t *recipe = json_load_file("hologram.npy.json", 0, NULL);
    const json_t *input = json_array_get(json_object_get(recipe, "inputs"), (size_t)index);
    assert_non_null(input);
    assert_string_equal(json_string_value(json_object_get(input, "file")), name);
    assert_string_equal(json_string_value(json_object_get(input, "sha256")), digest.text);
    json_decref(recipe);
}

static void an_obj_brings_its_materials_and_textures(void **state) {
    need_meshes();
    mkdir("art", 0700);
    write_text("art/square.obj", format("\xEF\xBB\xBFmtllib paints.mtl\n%s", SQUARE));
    write_text("art/paints.mtl",
               "newmtl paint\r\nKd 0 0 0\r\nmap_Kd C:\\Users\\me\\old skin.png\r\n");
    write_texture("art/old skin.png");
    assert_textured("art/square.obj", 1);
    assert_input(0, "art/square.obj");
    assert_input(1, "art/paints.mtl");
    assert_input(2, "art/old skin.png");
    cgh_error error;
    write_model("'encoding': 'phase'", "'file': 'art/square.obj'");
    assert_int_equal(try_render("art/old skin.png", &error), CGH_INVALID);
    assert_contains(error.message, "one of the job's inputs");

    expect_exit(0, "truncate -s 60 'art/old skin.png'");
    assert_contains(refusal_of("art/square.obj"), "art/old skin.png: a damaged or truncated PNG");
    remove("art/old skin.png");
    assert_contains(refusal_of("art/square.obj"), "old skin.png is missing");
    write_text("art/paints.mtl", "newmtl paint\nKd 0.2 0.4 0.8\n");
    const array plain = picture_of(RGB, "'file': 'art/square.obj', " UNLIT);
    for (int colour = 0; colour < 3; colour++)
        assert_near(shade_at(plain, colour, 0, 0), 0.2 * (1 << colour), 1e-4);
    remove("art/paints.mtl");
    assert_near(shade_at(picture_of("", "'file': 'art/square.obj', " UNLIT), 0, 0, 0), 1, 1e-4);
    assert_contains(warnings, "paints.mtl is missing");
}

static void a_fine_texture_is_averaged(void **state) {
    need_meshes();
    const array stripes = new_array(512, 512);
    for (int i = 0; i < 512 * 512; i++)
        stripes.values[i] = i % 8 == 0 ? 255 : 0;
    write_png("stripes.png", stripes, 8, false);
    write_text("paints.mtl", "newmtl paint\nmap_Kd stripes.png\n");
    write_text("square.obj", format("mtllib paints.mtl\n%s", SQUARE));
    const array picture = picture_of("", "'file': 'square.obj', " UNLIT);
    for (int i = -9; i <= 9; i++)
        assert_near(shade_at(picture, 0, 0.1 * i, 0), 0.125, 0.03);
}

static void alpha_cuts_holes_only_where_the_material_says(void **state) {
    need_meshes();
    WRITE_NUMBERS("leaf.npy", "|u1", "1, 2, 2", 255, 255, 255, 0);
    write_text("square.obj", format("mtllib paints.mtl\n%s", SQUARE));
    for (int has_holes = 0; has_holes < 2; has_holes++) {
        write_text("paints.mtl", format("newmtl paint\nmap_Kd leaf.npy\n%s",
                                        has_holes ? "map_d leaf.npy\n" : ""));
        const array picture = picture_of("", "'file': 'square.obj', " UNLIT);
        assert_near(shade_at(picture, 0, -0.5, 0), 1, 1e-4);
        assert_near(shade_at(picture, 0, 0.5, 0), has_holes ? 0 : 1, 1e-4);
    }
}

/* The buffer has the corners, their places on the texture, and then a PNG. */
static char *gltf_buffer(size_t *bytes) {
    write_texture("my skin.png");
    size_t png_bytes;
    const char *png = read_bytes("my skin.png", &png_bytes);
    *bytes = (120 + png_bytes + 3) / 4 * 4;
    float *buffer = memcpy(scratch((int64_t)*bytes, 1), CORNERS, sizeof CORNERS);
    for (int i = 0; i < 12; i++)
        buffer[18 + i] = (1 + (i % 2 ? -1.0F : 1.0F) * CORNERS[i / 2][i % 2]) / 2;
    memcpy(buffer + 30, png, png_bytes);
    return (char *)buffer;
}

static char *gltf_text(size_t bytes, const char *uri, const char *image, const char *nodes) {
    return with_double_quotes(format(
        "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}], 'nodes': [%s], "
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'material': "
        "0}]}], "
        "'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}, "
        "'baseColorFactor': [0.5, 0.5, 0.5, 1]}}], 'textures': [{'source': 0}], 'images': [{%s}], "
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}, "
        "{'bufferView': 1, 'componentType': 5126, 'count': 6, 'type': 'VEC2'}], "
        "'bufferViews': [{'buffer': 0, 'byteLength': 72}, {'buffer': 0, 'byteOffset': 72, "
        "'byteLength': 48}, "
        "{'buffer': 0, 'byteOffset': 120, 'byteLength': %zu}], 'buffers': [{%s'byteLength': %zu}]} "
        "   ",
        nodes, image, bytes - 120, uri, bytes));
}

static void gltf_brings_its_buffers_and_places_its_nodes(void **state) {
    need_meshes();
    size_t bytes;
    const char *buffer = gltf_buffer(&bytes), *uri = "'uri': 'data.bin', ",
               *image = "'uri': 'my%20skin.png'";
    write_bytes("data.bin", buffer, bytes);
    write_text("square.gltf", gltf_text(bytes, uri, image, "{'mesh': 0}"));
    assert_textured("square.gltf", 0.5);
    assert_input(1, "data.bin");
    assert_input(2, "my skin.png");

    /* A small copy at the upper right, and a mirrored one at the lower left. */
    write_text(
        "two.gltf",
        gltf_text(
            bytes, uri, image,
            "{'scale': [3, 3, 3], 'children': [1, 2]}, {'mesh': 0, 'translation': [1, 1, 0]}, "
            "{'mesh': 0, 'translation': [-1, -1, 0], 'scale': [-1, 1, 1]}"));
    const array two =
        picture_of("", "'file': 'two.gltf', 'light': {'direction': [0, 3, 4], 'ambient': 0}");
    assert_near(shade_at(two, 0, 0.25, 0.75), 0.4, 1e-4);
    assert_near(shade_at(two, 0, -0.25, -0.25), 0.4, 1e-4);
    assert_near(shade_at(two, 0, -0.5, 0.5), 0, 1e-4);
    remove("data.bin");
    assert_contains(refusal_of("square.gltf"), "data.bin is missing");
}

static void a_glb_holds_its_texture(void **state) {
    need_meshes();
    size_t bytes;
    const char *buffer = gltf_buffer(&bytes);
    const char *text =
        gltf_text(bytes, "", "'bufferView': 2, 'mimeType': 'image/png'", "{'mesh': 0}");
    const uint32_t length = (uint32_t)strlen(text) / 4 * 4, total = 28 + length + (uint32_t)bytes;
    char *file = scratch(total, 1);
    memcpy(file, (uint32_t[]){0x46546C67, 2, total, length, 0x4E4F534A}, 20);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): a chunk has a length instead
    memcpy(file + 20, text, length);
    memcpy(file + 20 + length, (uint32_t[]){(uint32_t)bytes, 0x004E4942}, 8);
    memcpy(file + 28 + length, buffer, bytes);
    remove("my skin.png");
    write_bytes("square.glb", file, total);
    assert_textured("square.glb", 0.5);
    write_bytes("square.glb", file, total - 40);
    assert_contains(refusal_of("square.glb"), "damaged");
    file[total - 40] ^= 1;
    write_bytes("square.glb", file, total);
    assert_contains(refusal_of("square.glb"), "texture 0: a damaged or truncated PNG");
}

static void stl_is_white_and_ply_has_the_colours_of_its_vertices(void **state) {
    need_meshes();
    char stl[84 + 2 * 50] = "solid, as some binary files begin";
    stl[80] = 2;
    for (size_t i = 0; i < 2; i++) /* with zeros for normals */
        memcpy(stl + 84 + 50 * i + 12, CORNERS[3 * i], 36);
    write_bytes("SQUARE.STL", stl, sizeof stl);
    const array white =
        picture_of("", "'file': 'SQUARE.STL', 'light': {'direction': [4, 0, 3], 'ambient': 0.5}");
    assert_near(shade_at(white, 0, 0.3, 0.6), 0.8, 1e-4);
    write_bytes("SQUARE.STL", stl, sizeof stl - 9);
    refusal_of("SQUARE.STL");

    write_text("square.ply", PLY_SQUARE);
    const array orange = picture_of(RGB, "'file': 'square.ply', " UNLIT);
    for (int colour = 0; colour < 3; colour++)
        assert_near(shade_at(orange, colour, 0, 0), 1 - 0.5 * colour, 4e-3);
    assert_near(shade_at(picture_of("", "'file': 'square.ply', " UNLIT), 0, 0, 0),
                0.2126 + 0.7152 * 0.503, 1e-3);
}

static void a_scan_keeps_its_colours_far_from_the_origin(void **state) {
    write_text("scan.xyz", "5000000.00 4000000.01 9 255 0 0\n5000000.01 4000000.00 9 0 0 255\n");
    const array picture =
        picture_of(RGB, "'file': 'scan.xyz', 'width': '256um', 'point_size': '80um', " UNLIT);
    assert_no_warnings();
    assert_near(shade_at(picture, 0, -0.5, 0.5), 1, 1e-4);
    assert_near(shade_at(picture, 2, -0.5, 0.5), 0, 1e-4);
    assert_near(shade_at(picture, 2, 0.5, -0.5), 1, 1e-4);
}

static void damaged_and_oversized_meshes_are_refused(void **state) {
    need_meshes();
    static const char *const cases[][3] = {
        {"a.obj", "", "damaged"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 1 1\n", "no faces"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "damaged"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n", "not finite"},
        {"a.obj", "v 0 0 0\nv 0 0 1.0\nv 0 1 0\nf 1 2 3\n", "no width"},
        {"a.stl",
         "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
         "0\nendloop\nendfacet\n",
         "ends early"},
        {"a.ply",
         "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty "
         "float z\n"
         "element face 99999999\nproperty list uchar int vertex_indices\nend_header\n",
         "at most 16777216 triangles"},
        {"a.gltf", "{\"asset\": ", "damaged"},
        {"a.fbx", "Kaydara FBX Binary", "export it as"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        assert_contains(refusal_of(cases[i][0]), cases[i][2]);
    }
    for (size_t length = 4; length < sizeof PLY_SQUARE - 3; length += 7) {
        write_bytes("a.ply", PLY_SQUARE, length);
        refusal_of("a.ply");
    }
    assert_contains(refusal_of("none.obj"), "cannot open");
    expect_exit(0, "truncate -s 3G a.obj");
    assert_contains(refusal_of("a.obj"), "at most 2 GiB");
}

static void keys_that_cannot_hold_are_refused(void **state) {
    static const char *const cases[][3] = {
        {"", "'center': ['1m', 0]", "none of it lies over the hologram"},
        {"", "'light': {'direction': [0, 0, 0]}", "model.light.direction"},
        {"", "'layers': 5000", "model.layers"},
        {"'encoding': 'phase', 'optimize': {'method': 'gradient'}", "'gain': 1",
         "expected no `model`"},
        {"'far_field': {'distance': 1, 'spots': [[0, 0]]}", "'gain': 1", "does not mix"}};
    write_text("pair.csv", "0,0,0\n1,1,1\n");
    for (int i = 0; i < COUNT(cases); i++) {
        write_model(cases[i][0], format("'file': 'pair.csv', %s", cases[i][1]));
        assert_contains(refusal(), cases[i][2]);
    }
    need_meshes();
    write_box("cube.obj", false);
    write_model("", "'file': 'cube.obj', 'point_size': '1mm'");
    assert_contains(refusal(), "no `point_size`");
}

/* Under the sanitizers, this looks for samples outside the grid. */
static void any_size_and_place_is_safe(void **state) {
    need_meshes();
    write_box("cube.obj", false);
    write_ball_cloud("ball.npy", 50);
    int made = 0;
    for (int i = 0; i < 60; i++) {
        const double width =
            1e-4 * pow(10, i % 5 ? 2 * random_fraction() - 1 : 14 * random_fraction() - 7);
        write_model(
            format("'size': [%d, %d], 'pitch': ['8um', '%gum']", 1 + (int)random_below(40),
                   1 + (int)random_below(40), 0.2 + 20 * random_fraction()),
            format(
                "'file': %s, 'width': %g, 'layers': %d, 'rotate': [%d, %d, 0], 'center': [%g, 0]",
                i % 2 ? "'cube.obj'"
                : i % 4
                    ? "'ball.npy'"
                    : format("'ball.npy', 'point_size': %g", pow(10, 9 * random_fraction() - 7)),
                width, 1 + (int)random_below(5), 30 * (int)random_below(4), (int)random_below(90),
                width * (random_fraction() - 0.5)));
        cgh_error error;
        if (try_render("hologram.npy", &error) != CGH_OK) {
            assert_contains(error.message, "none of it");
            continue;
        }
        assert_between(total_power(read_npy("hologram.npy")), 0, 2 * 40 * 40);
        made++;
    }
    assert_in_range(made, 40, 60);
}

RUN_SUITE(TEST(an_obj_brings_its_materials_and_textures), TEST(a_fine_texture_is_averaged),
          TEST(alpha_cuts_holes_only_where_the_material_says),
          TEST(gltf_brings_its_buffers_and_places_its_nodes), TEST(a_glb_holds_its_texture),
          TEST(stl_is_white_and_ply_has_the_colours_of_its_vertices),
          TEST(a_scan_keeps_its_colours_far_from_the_origin),
          TEST(damaged_and_oversized_meshes_are_refused), TEST(keys_that_cannot_hold_are_refused),
          TEST(any_size_and_place_is_safe))
