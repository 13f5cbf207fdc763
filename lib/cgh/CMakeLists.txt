set(batch attempt.c batch.c check.c entries.c existing.c lanes.c)
set(files bmp.c csv_read.c digest.c disk.c file_pages.c jpeg_read.c npy_read.c npy_write.c orientation.c
    output.c ply_read.c png_quick.c png_read.c png_write.c points.c raster.c staged_file.c
    store.c table.c tiff_errors.c tiff_read.c tiff_write.c)
set(generate destination.c encoder.c objects.c render.c sources.c tiles.c)
set(job announce.c fused.c job.c journal.c occluding.c pass.c ranks.c record.c report.c resources.c scratch.c
    stages.c stepwise.c storage.c workspace.c)
set(optics advice.c geometry.c intensity.c layer.c layer_maps.c layer_picture.c light.c maps.c
    modulator.c placement.c)
set(optimize fit.c fit_passes.c levels.c method.c optimizer.c search.c targets.c)
set(plan cost.c needs.c planner.c system_memory.c)
set(refocus compare.c decoding.c hologram.c picture.c reconstruct.c)
set(scene hardware_keys.c keys.c load.c node.c object_keys.c optimize_keys.c quantities.c recipe.c
    scene.c scene_json.c)

add_library(cgh STATIC src/base.c src/parallel.c)
foreach(folder batch files generate job optics optimize plan refocus scene)
    list(TRANSFORM ${folder} PREPEND src/${folder}/)
    target_sources(cgh PRIVATE ${${folder}})
endforeach()
target_include_directories(cgh PUBLIC include PRIVATE src ${RANDOM123_INCLUDE})
target_link_libraries(cgh PRIVATE hifft PkgConfig::JANSSON PkgConfig::NETTLE PkgConfig::PNG
                                  PkgConfig::JPEG PkgConfig::EXIF PkgConfig::DEFLATE PkgConfig::STB
                                  PkgConfig::TIFF PkgConfig::ZLIB OpenMP::OpenMP_C Threads::Threads m)

# Each family of steps is built for both precisions, every instruction set and the GPU.
foreach(family optics/steps optimize/fit optimize/search)
    foreach(precision SINGLE DOUBLE)
        string(MAKE_C_IDENTIFIER cgh_${family}_${precision} name)
        add_simd_variants(cgh ${name} src/${family}_cpu.c CGH_${precision})
        if(CGH_WITH_CUDA)
            add_variant(cgh ${name}_gpu src/${family}_gpu.cu DEFINITIONS CGH_${precision})
        endif()
    endforeach()
endforeach()

# For the tests.
add_library(cgh_internals INTERFACE)
target_include_directories(cgh_internals INTERFACE src)
target_link_libraries(cgh_internals INTERFACE cgh hifft PkgConfig::JANSSON m)
