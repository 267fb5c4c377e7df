TRIPLET    := x86_64-linux-gnu
ARCH_FLAGS := -march=x86-64
