target_sources(cgh PRIVATE
    src/scene/optimize_keys.c
    src/optimize/optimizer.c src/optimize/method.c
    src/optimize/fit.c src/optimize/fit_passes.c src/optimize/levels.c src/optimize/targets.c
    src/optimize/search.c)

foreach(precision SINGLE DOUBLE)
    add_simd_variants(cgh cgh_optimizer_${precision} src/optimize/kernels_cpu.c CGH_${precision})
    if(CGH_WITH_CUDA)
        add_variant(cgh cgh_optimizer_${precision}_gpu src/optimize/kernels_gpu.cu
                    DEFINITIONS CGH_${precision})
    endif()
endforeach()
