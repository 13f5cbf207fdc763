set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE CGH_VERSION="${PROJECT_VERSION}")

# Nothing reads errno after arithmetic or traps on it, and loops vectorise only without them.
# Never add -ffast-math: it would remove the rounding in arithmetic.h.
set(c_options -fno-math-errno -fno-trapping-math
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    list(APPEND c_options -Wno-missing-field-initializers) # it warns of designated ones too
endif()
set(cuda_options -Xcompiler=-Wall,-Wextra)
if(CGH_WERROR)
    list(APPEND c_options -Werror)
    list(APPEND cuda_options -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(CGH_SANITIZE STREQUAL thread)
    set(sanitizers -fsanitize=thread)
elseif(CGH_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
endif()
if(CGH_SANITIZE STREQUAL fuzzer)
    list(APPEND sanitizers -fsanitize=fuzzer-no-link)
endif()
if(CGH_SANITIZE)
    list(APPEND c_options ${sanitizers} -fno-omit-frame-pointer -DCGH_SANITIZED)
    add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_options}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
