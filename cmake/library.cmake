# Defines kemforge::kemforge and its options, for the root CMakeLists.txt and for an installed package alike.
include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")

set(KEMFORGE_SCHEMES "*" CACHE STRING "Sets to compile: names, or patterns such as ml-kem-*; * is all fit to deploy")
set(KEMFORGE_PROFILE speed CACHE STRING "speed, or small for least stack and flash")
set(KEMFORGE_TUNE "" CACHE STRING "default, flash, m33 or m7; if empty, the compiler's flags decide")
set(KEMFORGE_NIST_API "" CACHE STRING "The one parameter set, if any, behind NIST's api.h and crypto_kem_*")
set(KEMFORGE_EXTRA_WIPE_BYTES 0 CACHE STRING "Bytes of stack to erase beyond what the library's own frames need")
option(KEMFORGE_HPKE "Add HPKE and its schemes. Link the target kemforge to your PSA Crypto." OFF)
option(KEMFORGE_MASKED "Add masked ML-KEM, for a Cortex-M4 or M33" OFF)
option(KEMFORGE_NO_ASM "Portable C only" OFF)
option(KEMFORGE_USE_FPU "Keep values in the FPU's registers, whose context an RTOS must then save" OFF)
option(KEMFORGE_NO_FPU "Use no vector register either, on a core with Helium" OFF)
option(KEMFORGE_CONSTANT_TIME_MULTIPLY "Multiply in software, for a RISC-V core whose multiplier ends early" OFF)
option(KEMFORGE_OPTIMISED "Promise that the library is optimised, which lowers the stack macros" OFF)
option(KEMFORGE_RESERVE_R9 "Never write r9, even briefly" OFF)
option(KEMFORGE_USER_KECCAK "Call kf_user_keccak_f1600() in place of our permutation" OFF)
option(KEMFORGE_USER_X25519 "Call kf_user_x25519() in place of our curve arithmetic" OFF)
option(KEMFORGE_USER_SHA3 "Call kf_user_sha3_*() for whole hashes" OFF)
option(KEMFORGE_USER_WORKSPACE "Take large arrays from kf_user_workspace(), and not from the stack" OFF)
option(KEMFORGE_USER_YIELD "Call kf_user_yield() now and then" OFF)

add_library(kemforge STATIC)
add_library(kemforge::kemforge ALIAS kemforge)
kemforge_fill_target(kemforge)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
    target_compile_options(kemforge BEFORE PRIVATE $<$<CONFIG:>:-O2>) # no build type; any -O of yours comes later
endif()

if(TARGET pico_standard_link AND NOT TARGET kemforge::pico)
    message(WARNING "kemforge: the Pico SDK's default stack is too small for any scheme. "
        "Use integrations/pico, which checks it and can enlarge it: see docs/integration.md.")
endif()
