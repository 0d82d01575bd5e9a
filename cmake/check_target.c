/* With no -mcpu, arm-none-eabi compilers write ARMv4T code, which links into Cortex-M firmware and then faults. */
#if defined(__arm__) && __ARM_ARCH < 5 && !defined(__linux__)
#error "kemforge did not get your -mcpu: put it in CMAKE_C_FLAGS, or use target_compile_options(kemforge PRIVATE ...)"
#endif

typedef int kf_target_is_checked; /* C forbids an empty file */
