# Each op's folder has a plain.h, and may have a cpu.c and a gpu.cu.
set(root ${CMAKE_CURRENT_SOURCE_DIR}/src)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/ops)
file(GLOB plain_forms CONFIGURE_DEPENDS RELATIVE ${root} ${root}/ops/*/plain.h)
file(GLOB tuned_kernels CONFIGURE_DEPENDS RELATIVE ${root} ${root}/ops/*/gpu.cu)

function(write_includes name)
    list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
    string(JOIN "" lines ${lines})
    file(CONFIGURE OUTPUT ${generated}/${name} CONTENT "${lines}")
endfunction()
write_includes(plain_forms.h ${plain_forms})
write_includes(plain_loops.c plain_forms.h ops/drivers/plain_loops.h)
# All kernels are in one file, because nvcc takes seconds to start on each.
write_includes(kernels.cu plain_forms.h ${tuned_kernels} ops/drivers/plain_kernels.h)

file(GLOB tuned_loops CONFIGURE_DEPENDS ${root}/ops/*/cpu.c)
foreach(precision SINGLE DOUBLE)
    add_simd_variants(cgh cgh_ops_${precision} "${tuned_loops};${generated}/plain_loops.c"
                      CGH_${precision})
    if(CGH_WITH_CUDA)
        add_variant(cgh cgh_ops_${precision}_gpu ${generated}/kernels.cu
                    DEFINITIONS CGH_${precision})
    endif()
endforeach()

# The linter reads every instruction set and both precisions, but need not read each pairing.
if(TARGET cgh_ops_SINGLE_avx2)
    set_target_properties(cgh_ops_SINGLE_portable cgh_ops_DOUBLE_avx2 cgh_ops_DOUBLE_avx512
                          PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# The library carries the text of the plain forms and of all that they include, for NVRTC.
file(GLOB shared CONFIGURE_DEPENDS RELATIVE ${root} ${root}/ops/*.h ${root}/ops/*/*.h)
list(FILTER shared EXCLUDE REGEX "^ops/(drivers/|table.h)")
set(embedded cgh.h=${root}/../include/cgh.h base/colour.h=${root}/base/colour.h)
foreach(header ${shared})
    list(APPEND embedded ${header}=${root}/${header})
endforeach()
foreach(name float.h math.h stdbool.h stddef.h stdint.h hifft_passes.h)
    list(APPEND embedded ${name}=${root}/ops/drivers/nvrtc.h)
endforeach()
embed_sources(cgh cgh_device_headers ${embedded})
file(GLOB derivations CONFIGURE_DEPENDS ${root}/ops/*/derive.c)
target_sources(cgh PRIVATE ${root}/ops/table.c ${derivations})
