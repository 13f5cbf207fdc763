# Kernels are compiled for each instruction set and chosen at run time; all else is portable.
set(simd_sets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    list(APPEND simd_sets avx2 avx512)
endif()
set(simd_flags_avx2 -mavx2 -mfma)
set(simd_flags_avx512 ${simd_flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
    -mprefer-vector-width=512)

# Adds one build of the `source` files to `library`, with that library's include paths.
function(add_variant library name source)
    cmake_parse_arguments(variant "" "" "DEFINITIONS;OPTIONS" ${ARGN})
    add_library(${name} OBJECT ${source})
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE ${variant_DEFINITIONS})
    target_compile_options(${name} PRIVATE ${variant_OPTIONS})
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# Adds a build for each instruction set, with SIMD_SUFFIX naming it.
function(add_simd_variants library name source)
    foreach(set ${simd_sets})
        add_variant(${library} ${name}_${set} "${source}" DEFINITIONS SIMD_SUFFIX=${set} ${ARGN}
                    OPTIONS ${simd_flags_${set}} -fopenmp-simd -ffp-contract=fast)
    endforeach()
endfunction()
