TRIPLET    := arm-linux-gnueabihf
ARCH_FLAGS := -march=armv7-a+fp -mfloat-abi=hard -mthumb
