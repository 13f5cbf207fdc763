add_library(hifft STATIC
    src/accounts.c src/common.c src/engine.c src/matrix.c src/team.c
    src/pass_build.c src/pass_run.c src/plan.c src/square.c src/square_schedule.c
    src/cpu_fft.c src/cpu_worker.c src/transpose.c
    src/fuse/fuser.c src/fuse/layout.c src/fuse/recipe.c src/fuse/segment.c src/fuse/source.c
    src/fuse/tiling.c
    src/far/exchange.c src/far/panels.c src/far/ranks.c src/far/rounds.c src/far/waves.c)
target_include_directories(hifft PUBLIC include PRIVATE src)
target_link_libraries(hifft PRIVATE os engine_fftw OpenMP::OpenMP_C m)

# The library carries the text of its kernels' headers, for NVRTC.
file(GLOB device_headers CONFIGURE_DEPENDS src/fuse/device/*)
foreach(header ${device_headers})
    get_filename_component(name ${header} NAME)
    list(APPEND embedded ${name}=${header})
endforeach()
embed_sources(hifft hifft_device_headers ${embedded})
add_simd_variants(hifft hifft_transpose src/transpose_kernel.c)

if(CGH_WITH_CUDA)
    target_sources(hifft PRIVATE src/cuda/cufft_loader.c src/cuda/device.c src/cuda/workspace.c
                                 src/cuda/worker.c src/cuda/kernels.cu src/cuda/compiler.c
                                 src/cuda/fused.c)
else()
    target_sources(hifft PRIVATE src/gpu_none.c)
endif()

if(CGH_WITH_MPI)
    target_sources(hifft PRIVATE src/far/transport_mpi.c)
    target_include_directories(hifft SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
else()
    target_sources(hifft PRIVATE src/far/transport_none.c)
endif()

# For the tests and the benchmark's rivals.
add_library(hifft_internals INTERFACE)
target_include_directories(hifft_internals INTERFACE src)
target_link_libraries(hifft_internals INTERFACE hifft os OpenMP::OpenMP_C m)
