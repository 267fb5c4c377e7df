TRIPLET    := arm-linux-gnueabi
ARCH_FLAGS := -march=armv5te -mfloat-abi=soft
