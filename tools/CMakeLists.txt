add_library(cli STATIC cli/console.c cli/flag_values.c cli/job_flags.c cli/launch.c)
target_include_directories(cli PUBLIC cli)
target_link_libraries(cli PUBLIC cgh hifft os m ${ARGP_LIBRARY})

add_executable(cgh-reconstruct reconstruct/main.c)
target_link_libraries(cgh-reconstruct PRIVATE cli)

find_library(FFTW_OMP fftw3_omp HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
find_library(FFTWF_OMP fftw3f_omp HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
add_executable(hifft-bench bench/main.c bench/memory.c bench/oracle.c bench/ours.c
                           bench/cpu_kit.c bench/cpu_rivals.c bench/mkl_rival.c bench/mpi_rival.c)
if(CGH_WITH_CUDA)
    target_sources(hifft-bench PRIVATE bench/gpu_kit.c bench/gpu_rivals.c)
endif()
target_link_libraries(hifft-bench PRIVATE cli cgh_internals hifft_internals ${FFTW_OMP}
                                          ${FFTWF_OMP} PkgConfig::FFTW)

add_executable(warm-frame bench/warm_frame.c)
target_link_libraries(warm-frame PRIVATE cgh os OpenMP::OpenMP_C)

add_executable(draw-examples examples/draw.c examples/lighthouse.c)
target_link_libraries(draw-examples PRIVATE os PkgConfig::PNG m)

add_executable(scene-schema schema/main.c)
target_link_libraries(scene-schema PRIVATE cgh_internals)
