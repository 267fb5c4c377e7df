TRIPLET    := i686-linux-gnu
ARCH_FLAGS := -march=i686
# A fixed address: this processor cannot reach data relative to the code, so a PIE is far larger.
IMAGE_BASE := 0x08048000
