TRIPLET    := aarch64-linux-gnu
# libgcc's out-of-line atomics are built for glibc.
ARCH_FLAGS := -march=armv8-a -mno-outline-atomics
