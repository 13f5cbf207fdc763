file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER sources EXCLUDE REGEX /src/ops/)
add_library(cgh STATIC ${sources})
target_include_directories(cgh PUBLIC include PRIVATE src ${RANDOM123_INCLUDE})
target_link_libraries(cgh PRIVATE hifft os PkgConfig::JANSSON PkgConfig::NETTLE PkgConfig::PNG
                                  PkgConfig::JPEG PkgConfig::EXIF PkgConfig::DEFLATE PkgConfig::STB
                                  PkgConfig::TIFF PkgConfig::ZLIB OpenMP::OpenMP_C m)

include(src/ops/ops.cmake)

# For the tests.
add_library(cgh_internals INTERFACE)
target_include_directories(cgh_internals INTERFACE src)
target_link_libraries(cgh_internals INTERFACE cgh hifft os PkgConfig::JANSSON m)
