# Sets CGH_WITH_CUDA.
set(CGH_WITH_CUDA ${CGH_CUDA})
if(CGH_CUDA STREQUAL AUTO)
    # nvcc may have been installed since the last look.
    if(NOT CMAKE_CUDA_COMPILER)
        unset(CMAKE_CUDA_COMPILER CACHE)
    endif()
    include(CheckLanguage)
    check_language(CUDA)
    set(CGH_WITH_CUDA ${CMAKE_CUDA_COMPILER})
endif()
if(NOT CGH_WITH_CUDA)
    message(STATUS "Building without GPU support")
    return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(chooses_architectures ON)
    set(CMAKE_CUDA_ARCHITECTURES 75) # which every nvcc knows, until we know which one this is
endif()
enable_language(CUDA)
# Machine code for Turing, Ampere with Ada, and Hopper; the driver compiles PTX for later ones.
if(chooses_architectures AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 11.8)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80)
elseif(chooses_architectures)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
set(CMAKE_CUDA_STANDARD 17)
# The runtime is linked in and cuFFT is loaded on demand, so programs start without either.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
add_compile_definitions(CGH_WITH_CUDA)
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
