# The toolchain for 64-bit Windows, from Debian or Ubuntu. docs/windows.md shows its use.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# GCC cannot align the stack for AVX on Windows, and yet it spills with aligned moves.
set(CMAKE_C_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
set(CGH_CUDA OFF CACHE STRING "")
set(CGH_MPI OFF CACHE STRING "")

list(APPEND CMAKE_FIND_ROOT_PATH ${CMAKE_PREFIX_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_PREFIX_PATH}/lib/pkgconfig)
set(PKG_CONFIG_ARGN --static)
