add_library(cgh STATIC
    src/base.c
    src/generate/destination.c src/generate/encoder.c src/generate/objects.c src/generate/render.c
    src/scene/keys.c src/scene/load.c src/scene/node.c src/scene/quantities.c src/scene/recipe.c
    src/scene/hardware_keys.c src/scene/object_keys.c src/scene/scene.c src/scene/scene_json.c
    src/files/raster.c src/files/png_read.c src/files/tiff_read.c src/files/npy_read.c
    src/files/output.c src/files/png_write.c src/files/tiff_write.c src/files/npy_write.c
    src/files/staged_file.c src/files/file_pages.c src/files/tiff_errors.c
    src/files/bmp.c src/files/ply_read.c src/files/points.c src/files/table.c
    src/optics/geometry.c src/optics/intensity.c src/optics/layer.c src/optics/light.c
    src/optics/placement.c src/optics/steps.c src/optics/advice.c src/optics/maps.c
    src/optics/modulator.c
    src/plan/cost.c src/plan/planner.c src/plan/system_memory.c
    src/job/job.c src/job/pass.c src/job/report.c src/job/resources.c
    src/job/stages.c src/job/fused.c src/job/stepwise.c src/job/occluding.c
    src/refocus/compare.c src/refocus/decoding.c src/refocus/hologram.c
    src/refocus/picture.c src/refocus/reconstruct.c)
target_include_directories(cgh PUBLIC include PRIVATE src ${RANDOM123_INCLUDE})
target_link_libraries(cgh PRIVATE hifft PkgConfig::JANSSON PkgConfig::NETTLE PkgConfig::PNG
                                  PkgConfig::STB PkgConfig::TIFF PkgConfig::ZLIB
                                  OpenMP::OpenMP_C Threads::Threads m)

foreach(precision SINGLE DOUBLE)
    add_simd_variants(cgh cgh_steps_${precision} src/optics/steps_cpu.c CGH_${precision})
    if(CGH_WITH_CUDA)
        add_variant(cgh cgh_steps_${precision}_gpu src/optics/steps_gpu.cu
                    DEFINITIONS CGH_${precision})
    endif()
endforeach()

include(src/optimize/sources.cmake)

# For the tests.
add_library(cgh_internals INTERFACE)
target_include_directories(cgh_internals INTERFACE src)
target_link_libraries(cgh_internals INTERFACE cgh hifft PkgConfig::JANSSON m)
