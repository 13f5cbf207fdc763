/* Every op. Define CGH_OP and include this file, which undefines it again.
 *
 * An op's folder has its plain form in plain.h. PLAIN has a driver run that on the CPU or the GPU,
 * and TUNED says that the folder has a cpu.c or gpu.cu instead. The times are nanoseconds for a
 * value; for sums, such as of points, that is for each term. Any further members of the op's
 * hifft_op follow. TAKES_ROWS says that it has a rows.h, and how many rows it would like.
 * IS_QUICK says that it has a quick form. */

// clang-format off
/*     name          shape       arguments            CPU    GPU    CPU  GPU time */
CGH_OP(layer,        GENERATE,   cgh_layer_args,      TUNED, TUNED, 1.5, 0.0012, TAKES_ROWS(layer, CGH_DRAW_ROWS))
CGH_OP(mapped_layer, GENERATE,   cgh_layer_args,      TUNED, TUNED, 1.5, 0.0012, IS_QUICK(mapped_layer))
CGH_OP(backdrop,     MAP,        cgh_layer_args,      TUNED, PLAIN, 40,  0.02, .ignores_second = true)
CGH_OP(mask,         MAP,        cgh_layer_args,      TUNED, PLAIN, 0.5, 0.004, TAKES_ROWS(mask, 1), IS_QUICK(mask), .derive = cgh_derive_mask, .ignores_second = true)
CGH_OP(occlude,      MAP,        cgh_layer_args,      TUNED, PLAIN, 2,   0.005, IS_QUICK(occlude), .derive = cgh_derive_mask, .ignores_second = true)
CGH_OP(random_phase, MAP,        cgh_layer_args,      TUNED, PLAIN, 1.5, 0.0012, .ignores_second = true)
CGH_OP(points,       GENERATE,   cgh_points_args,     TUNED, TUNED, 2,   0.003, .is_slow = true)
CGH_OP(transfer,     PAIR,       cgh_transfer_args,   TUNED, TUNED, 1.2, 0.008, .derive = cgh_derive_transfer)
CGH_OP(add,          MAP,        cgh_no_args,         PLAIN, PLAIN, 0.5, 0.004)
CGH_OP(interleave,   PERMUTE,    cgh_interleave_args, TUNED, PLAIN, 1,   0.006)
CGH_OP(encode,       PACK,       cgh_coding_args,     TUNED, TUNED, 2,   0.01)
CGH_OP(decode,       PACK,       cgh_coding_args,     TUNED, PLAIN, 1.5, 0.0012)
CGH_OP(measure,      REDUCE,     cgh_coding_args,     TUNED, TUNED, 2,   0.01)
CGH_OP(shrink,       MIX,        cgh_shrink_args,     TUNED, PLAIN, 0.5, 0.004)
CGH_OP(paint,        MAP,        cgh_layer_args,      PLAIN, PLAIN, 4,   0.008)
CGH_OP(blur,         MAP,        cgh_blur_args,       PLAIN, PLAIN, 2,   0.004, .ignores_second = true)
CGH_OP(normalise,    MAP,        cgh_no_args,         PLAIN, PLAIN, 0.5, 0.004)
CGH_OP(overlay,      MAP,        cgh_box,             PLAIN, PLAIN, 0.5, 0.004)
CGH_OP(expose,       MAP,        cgh_expose_args,     PLAIN, PLAIN, 0.4, 0.004)
CGH_OP(pull,         MAP,        cgh_miss_args,       PLAIN, PLAIN, 0.6, 0.004)
CGH_OP(tally,        REDUCE,     cgh_miss_args,       TUNED, PLAIN, 0.4, 0.004)
CGH_OP(guess,        MAP,        cgh_guess_args,      PLAIN, PLAIN, 20,  0.008, .ignores_second = true)
CGH_OP(blend,        MAP,        cgh_blend_args,      PLAIN, PLAIN, 10,  0.008)
CGH_OP(bit,          MAP,        cgh_phase_args,      PLAIN, PLAIN, 4,   0.01)
CGH_OP(phase,        MAP,        cgh_phase_args,      TUNED, TUNED, 3,   0.01)
CGH_OP(rotate,       MAP,        cgh_rotate_args,     PLAIN, TUNED, 0.5, 0.004)
CGH_OP(light,        MAP,        cgh_beam_args,       TUNED, PLAIN, 0.4, 0.004)
CGH_OP(chirp,        GENERATE,   cgh_chirp_args,      PLAIN, PLAIN, 10,  0.008)
CGH_OP(spread,       MAP,        cgh_spot_args,       PLAIN, PLAIN, 1.5, 0.002)
CGH_OP(mix,          MIX,        cgh_mix_args,        TUNED, TUNED, 0.1, 0.0004)
CGH_OP(cast,         MIX,        cgh_cast_args,       TUNED, TUNED, 2,   0.003)
CGH_OP(snap,         MAP,        cgh_snap_args,       TUNED, PLAIN, 2,   0.004, .ignores_second = true)
CGH_OP(collect,      MIX,        cgh_spot_args,       TUNED, TUNED, 0.3, 0.002)
CGH_OP(sum,          REDUCE,     cgh_sum_args,        PLAIN, PLAIN, 1.5, 0.004)
CGH_OP(sketch,       GENERATE,   cgh_sketch_args,     PLAIN, PLAIN, 6,   0.004)
CGH_OP(resample,     MIX,        cgh_resample_args,   PLAIN, PLAIN, 40,  0.02)
CGH_OP(converge,     MAP,        cgh_converge_args,   PLAIN, PLAIN, 3,   0.008, .ignores_second = true)
CGH_OP(pupil,        MAP,        cgh_pupil_args,      PLAIN, PLAIN, 2,   0.004, .ignores_second = true)
CGH_OP(weigh,        MAP,        cgh_weigh_args,      TUNED, PLAIN, 0.6, 0.004)
CGH_OP(develop,      PACK,       cgh_develop_args,    PLAIN, PLAIN, 6,   0.01)
CGH_OP(extremes,     PACK,       cgh_depth_args,      PLAIN, TUNED, 16,  0.01)
CGH_OP(quantise,     PACK,       cgh_depth_args,      PLAIN, PLAIN, 6,   0.004)
CGH_OP(threshold,    SEQUENTIAL, cgh_search_args,     TUNED, TUNED, 3,   0.012)
CGH_OP(flip,         SEQUENTIAL, cgh_search_args,     TUNED, TUNED, 3,   0.012)
// clang-format on
#undef CGH_OP
