/* Image files in their many layouts, written here by libpng, libtiff and libjpeg. */
#include <png.h>
#include <tiffio.h>

#include "reading.h"

#include <jpeglib.h>

enum { WIDTH = 37, HEIGHT = 21, TILE = 16 };

typedef struct picture {
    int channels, bits;
    uint32_t samples[HEIGHT][WIDTH][4];
} picture;

static const picture *random_picture(int channels, int bits) {
    picture *own = scratch(1, sizeof *own);
    *own = (picture){.channels = channels, .bits = bits};
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++)
        own->samples[i / 4 / WIDTH][i / 4 % WIDTH][i % 4] =
            (uint32_t)random_below(INT64_C(1) << bits);
    return own;
}

/* Packs samples high bit first. A `plane` of -1 interleaves all channels. */
static uint8_t *packed(const picture *own, int y, int left, int width, int plane) {
    uint8_t *row = scratch(width, 16);
    int bit = 0;
    for (int x = left; x < left + width && x < WIDTH && y < HEIGHT; x++)
        for (int channel = 0; channel < own->channels; channel++)
            for (int place = own->bits - 1; place >= 0 && (plane < 0 || plane == channel);
                 place--, bit++)
                row[bit / 8] |=
                    (uint8_t)((own->samples[y][x][channel] >> place & 1) << (7 - bit % 8));
    return row;
}

static array intensity_of(const picture *own) {
    const array intensity = new_array(WIDTH, HEIGHT);
    const double full = ldexp(1, own->bits) - 1;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const uint32_t *pixel = own->samples[i / WIDTH][i % WIDTH];
        const double grey = own->channels >= 3
                                ? 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2]
                                : pixel[0];
        intensity.values[i] =
            grey / full * (own->channels % 2 ? 1 : pixel[own->channels - 1] / full);
    }
    return intensity;
}

enum { EXIF_BYTES = 32, EXIF_PREFIX_BYTES = 6 };

static uint8_t *exif_with(int orientation) {
    uint8_t *exif = scratch(EXIF_BYTES, 1);
    memcpy(exif, "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\0\0\0\0\0\0", EXIF_BYTES);
    exif[25] = (uint8_t)orientation;
    return exif;
}

static int png_orientation, png_filters = PNG_ALL_FILTERS;

static void save_png(const picture *own, int type, bool interlaced, const png_color *palette,
                     const png_byte *alphas) {
    FILE *file = fopen("image", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, HEIGHT, own->bits, type, interlaced, 0, 0);
    png_set_filter(png, 0, png_filters);
    png_set_compression_buffer_size(png, 100); /* for many chunks */
    png_set_gAMA(png, info, 0.3);              /* the scene decides, not this */
    if (png_orientation)
        png_set_eXIf_1(png, info, EXIF_BYTES - EXIF_PREFIX_BYTES,
                       exif_with(png_orientation) + EXIF_PREFIX_BYTES);
    if (palette) {
        png_set_PLTE(png, info, palette, 1 << own->bits);
        png_set_tRNS(png, info, alphas, 1 << own->bits, NULL);
    }
    png_bytep rows[HEIGHT];
    for (int y = 0; y < HEIGHT; y++)
        rows[y] = packed(own, y, 0, WIDTH, -1);
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void pngs_of_every_type_and_depth(void **state) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    for (int channels = 1; channels <= 4; channels++) {
        for (int bits = channels == 1 ? 1 : 8; bits <= 16; bits *= 2) {
            const picture *own = random_picture(channels, bits);
            for (int interlaced = 0; interlaced < 2; interlaced++) {
                save_png(own, types[channels - 1], interlaced, NULL, NULL);
                assert_reads_as(intensity_of(own));
            }
        }
    }
}

static void pngs_with_each_filter(void **state) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    for (png_filters = PNG_FILTER_NONE; png_filters <= PNG_FILTER_PAETH; png_filters *= 2) {
        for (int i = 0; i < 8; i++) {
            /* Small values make the ties that Paeth's filter has to break in order. */
            picture *own = (picture *)random_picture(1 + i % 4, i < 4 ? 2 : 8);
            own->bits = 8;
            save_png(own, types[i % 4], false, NULL, NULL);
            assert_reads_as(intensity_of(own));
        }
    }
    png_filters = PNG_ALL_FILTERS;
}

/* A one-bit picture with its two indices replaced. */
static array with_palette(const picture *own, double first, double second) {
    const array intensity = intensity_of(own);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        intensity.values[i] = intensity.values[i] == 0 ? first : second;
    return intensity;
}

static void a_png_palette_with_transparency(void **state) {
    const picture *own = random_picture(1, 1);
    save_png(own, PNG_COLOR_TYPE_PALETTE, false, (png_color[]){{255, 0, 0}, {0, 255, 0}},
             (png_byte[]){255, 51});
    assert_reads_as(with_palette(own, 0.2126, 0.7152 / 5));
}

typedef struct tiff_form {
    const char *mode;
    int photometric, compression, orientation, extra;
    bool planar, tiled;
    uint16_t *palette; /* one for all three colours */
} tiff_form;

static void write_striles(TIFF *tiff, const picture *own, tiff_form form, int plane) {
    const int width = form.tiled ? TILE : WIDTH, rows = form.tiled ? TILE : 5;
    const int64_t stride = form.tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    for (int top = 0; top < HEIGHT; top += rows) {
        for (int left = 0; left < WIDTH; left += width) {
            uint8_t *strile = scratch(rows, (size_t)stride);
            const int64_t bytes = own->bits % 8 ? 1 : own->bits / 8; /* libtiff takes our order */
            for (int y = 0; y < rows; y++) {
                const uint8_t *row = packed(own, top + y, left, width, form.planar ? plane : -1);
                for (int64_t i = 0; i < stride; i++)
                    strile[y * stride + i] = row[i - i % bytes + (bytes - 1 - i % bytes)];
            }
            const tmsize_t written =
                form.tiled
                    ? TIFFWriteTile(tiff, strile, (uint32_t)left, (uint32_t)top, 0, (uint16_t)plane)
                    : TIFFWriteEncodedStrip(
                          tiff, TIFFComputeStrip(tiff, (uint32_t)top, (uint16_t)plane), strile,
                          stride * (top + rows > HEIGHT ? HEIGHT - top : rows));
            assert_true(written > 0);
        }
    }
}

static void save_tiff(const picture *own, tiff_form form) {
    TIFF *tiff = TIFFOpen("image", form.mode ? form.mode : "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, WIDTH);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, HEIGHT);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, own->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, own->channels);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, form.photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 form.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, form.compression ? form.compression : COMPRESSION_NONE);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, form.orientation ? form.orientation : 1);
    TIFFSetField(tiff, form.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 form.tiled ? TILE : 5);
    if (form.tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
    if (form.extra)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){(uint16_t)form.extra});
    if (form.palette)
        TIFFSetField(tiff, TIFFTAG_COLORMAP, form.palette, form.palette, form.palette);
    for (int plane = 0; plane < (form.planar ? own->channels : 1); plane++)
        write_striles(tiff, own, form, plane);
    TIFFClose(tiff);
}

static void tiffs_of_every_depth_and_layout(void **state) {
    static const char *const modes[] = {"wl", "wb", "w8"};
    static const int compressions[] = {COMPRESSION_NONE, COMPRESSION_LZW,
                                       COMPRESSION_ADOBE_DEFLATE};
    for (int i = 0; i < 128; i++) {
        const picture *own = random_picture(1 + i / 32, 1 + i % 32);
        save_tiff(own, (tiff_form){.mode = modes[random_below(3)],
                                   .photometric = own->channels >= 3 ? PHOTOMETRIC_RGB
                                                                     : PHOTOMETRIC_MINISBLACK,
                                   .compression = compressions[random_below(3)],
                                   .extra = own->channels % 2 ? 0 : EXTRASAMPLE_UNASSALPHA,
                                   .planar = random_below(2),
                                   .tiled = random_below(2)});
        assert_reads_as(intensity_of(own));
    }
}

static void tiffs_with_other_colour_models(void **state) {
    const picture *own = random_picture(1, 1);
    save_tiff(own, (tiff_form){.photometric = PHOTOMETRIC_MINISWHITE,
                               .compression = COMPRESSION_CCITTFAX4});
    assert_reads_as(with_palette(own, 1, 0));
    uint16_t palettes[][2] = {{0xFFFF, 0x3333}, {0xFF00, 0x3300}, {0xFF, 0x33}};
    for (int i = 0; i < COUNT(palettes); i++) {
        save_tiff(own, (tiff_form){.photometric = PHOTOMETRIC_PALETTE, .palette = palettes[i]});
        assert_reads_as(with_palette(own, 1, 0.2));
    }
    picture *premultiplied = (picture *)random_picture(2, 8);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        premultiplied->samples[i / WIDTH][i % WIDTH][1] |=
            premultiplied->samples[i / WIDTH][i % WIDTH][0];
    save_tiff(premultiplied,
              (tiff_form){.photometric = PHOTOMETRIC_MINISBLACK, .extra = EXTRASAMPLE_ASSOCALPHA});
    premultiplied->channels = 1;
    assert_reads_as(intensity_of(premultiplied));
    save_tiff(random_picture(4, 8), (tiff_form){.photometric = PHOTOMETRIC_SEPARATED});
    assert_contains(refusal(), "CMYK");
}

static void save_jpeg(const picture *own, J_COLOR_SPACE space, bool progressive, int orientation) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    FILE *file = fopen("image", "wb");
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = own->channels;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif_with(orientation), EXIF_BYTES);
    for (int y = 0; y < HEIGHT; y++)
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){packed(own, y, 0, WIDTH, -1)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

/* At its best quality, JPEG rounds each sample by a level or two. */
static const double JPEG_ERROR = 3 / 255.0;

static void jpegs_in_grey_and_colour(void **state) {
    for (int i = 0; i < 4; i++) {
        const picture *own = random_picture(i % 2 ? 3 : 1, 8);
        save_jpeg(own, i % 2 ? JCS_RGB : JCS_GRAYSCALE, i / 2, 1);
        assert_reads_near(intensity_of(own), JPEG_ERROR);
    }
    save_jpeg(random_picture(4, 8), JCS_CMYK, false, 1);
    assert_contains(refusal(), "CMYK");
}

static void tiffs_jpegs_and_pngs_in_all_eight_orientations(void **state) {
    /* Where the standard puts the stored first row, and the first column. */
    static const char *const sides[] = {"TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    const picture *own = random_picture(1, 8);
    for (int orientation = 1; orientation <= 8; orientation++) {
        const char *side = sides[orientation - 1];
        const bool turned = strchr("LR", side[0]);
        const array stored = intensity_of(own),
                    shown = turned ? new_array(HEIGHT, WIDTH) : new_array(WIDTH, HEIGHT);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int row = strchr("TL", side[0]) ? i / WIDTH : HEIGHT - 1 - i / WIDTH;
            const int column = strchr("TL", side[1]) ? i % WIDTH : WIDTH - 1 - i % WIDTH;
            *at(shown, turned ? column : row, turned ? row : column) = stored.values[i];
        }
        save_tiff(own,
                  (tiff_form){.photometric = PHOTOMETRIC_MINISBLACK, .orientation = orientation});
        assert_reads_as(shown);
        save_jpeg(own, JCS_GRAYSCALE, false, orientation);
        assert_reads_near(shown, JPEG_ERROR);
        png_orientation = orientation;
        save_png(own, PNG_COLOR_TYPE_GRAY, false, NULL, NULL);
        png_orientation = 0;
        assert_reads_as(shown);
    }
}

static void a_npy_in_column_order_or_with_channels(void **state) {
    write_npy("image", "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2, 4), }",
              (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 51}, 8);
    assert_reads_as((array){2, 1, 1, (double complex[]){0.2126, 0.7152 / 5}});
    write_npy("image", "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3), }",
              (float[]){1, 4, 2, 5, 3, 6}, 24);
    assert_reads_as((array){3, 2, 1, (double complex[]){1, 2, 3, 4, 5, 6}});
}

static void assert_cut_copies_are_refused(void) {
    size_t size;
    const char *whole = read_bytes("image", &size);
    for (size_t kept = 0; kept < size - 8; kept += 1 + size / 23) {
        write_bytes("image", whole, kept);
        assert_contains(refusal(), "scene.json: layers.0.image: image: ");
    }
}

static void bad_images_are_refused_by_name(void **state) {
    write_scene("'size': 8", "'image': 'image'");
    save_png(random_picture(1, 8), PNG_COLOR_TYPE_GRAY, false, NULL, NULL);
    assert_cut_copies_are_refused();
    save_tiff(random_picture(1, 8), (tiff_form){.photometric = PHOTOMETRIC_MINISBLACK});
    assert_cut_copies_are_refused();
    save_tiff(random_picture(1, 1), (tiff_form){.compression = COMPRESSION_CCITTFAX4});
    size_t size;
    char *fax = read_bytes("image", &size);
    memset(fax + 20, 0, 12); /* libtiff only warns of this */
    write_bytes("image", fax, size);
    assert_contains(refusal(), "damaged");
    write_image("image", new_array(9, 9));
    assert_cut_copies_are_refused();
    save_jpeg(random_picture(3, 8), JCS_RGB, false, 1);
    assert_cut_copies_are_refused();
    write_text("image", "RIFF....WEBPVP8 ");
    assert_contains(refusal(),
                    "found a WebP; expected a PNG, TIFF, JPEG, BMP, EXR, PGM, PPM, PFM or .npy");
    write_image("image", (array){2, 2, 1, (double complex[]){1, 1, (double)NAN, 1}});
    assert_contains(refusal(), "found nan at row 1, column 0");
    write_image("image", (array){2, 1, 1, (double complex[]){1, -0.5}});
    assert_contains(refusal(), "found -0.5 at row 0, column 1");
    write_npy("image", "{'descr': '<U2', 'fortran_order': False, 'shape': (1, 1), }", "12345678",
              8);
    assert_contains(refusal(), "'<U2'");
    write_npy("image", "{'descr': '|u1', 'fortran_order': False, 'shape': (5,), }", "12345", 5);
    assert_contains(refusal(), "(5,)");
    write_npy("image", "{'descr': '|u1', 'fortran_order': False, 'shape': (3, 1, 3), }",
              "123456789", 9);
    assert_contains(refusal(), "plainly first or last");
    write_scene("", "'image': 'data\\new.png'");
    assert_contains(refusal(), "write a backslash as");
    write_scene("", "'image': 'missing.png'");
    assert_contains(refusal(), "missing.png: cannot open");
}

RUN_SUITE(TEST(pngs_of_every_type_and_depth), TEST(pngs_with_each_filter),
          TEST(a_png_palette_with_transparency), TEST(tiffs_of_every_depth_and_layout),
          TEST(tiffs_with_other_colour_models), TEST(jpegs_in_grey_and_colour),
          TEST(tiffs_jpegs_and_pngs_in_all_eight_orientations),
          TEST(a_npy_in_column_order_or_with_channels), TEST(bad_images_are_refused_by_name))
