# What keeps a build under the kit's limit. docs/kit.md has the measurements.

# Files whose code runs for each byte or line of a log are compiled for speed, and all else for size.
HOT := $(patsubst %,src/%.c,$(addprefix base/,slice text utf8 sha256%) host/lines artifacts/login_reader \
    $(addprefix formats/,auth auth_openssh secrets secret_names secret_shapes) output/escape output/writer) \
    %/zlib/inffast.o %/zlib/crc32.o $(OUT)/bearssl/%
# x86_64 has room for more: what runs for each file, process or login.
ifeq ($(ARCH),x86_64)
HOT += $(patsubst %,src/%.c,base/map host/resolve output/bodyfile artifacts/login_summary)
endif
OPTIMIZE = $(if $(filter $(HOT),$< $@),$(FAST),$(SMALLEST))

SIZE_FLAGS      := -fno-asynchronous-unwind-tables -fno-unwind-tables -flto -fcf-protection=none
SIZE_LINK_FLAGS := -Wl,--build-id=none,--hash-style=gnu
ifeq ($(ARCH),i686)
# Slices come back in registers. No function that we call in the C library returns a struct.
SIZE_FLAGS      += -freg-struct-return -mpreferred-stack-boundary=2 -fomit-frame-pointer
endif
ifneq ($(filter x86_64 i686,$(ARCH)),)
# Unshuffled instructions repeat more often, which the outliner needs.
OPTIMIZE += $(if $(filter $(HOT),$< $@),,-fno-schedule-insns2)
endif

# A canary costs 40 bytes. Outside the parsers and decoders, it guards only byte arrays.
OPTIMIZE += $(if $(filter-out src/formats/%,$(filter src/%,$<)),-fstack-protector --param=ssp-buffer-size=4)

# gcc's code is the smaller on x86.
CLANG_TARGET_aarch64 := aarch64-linux-musl -fomit-frame-pointer
CLANG_TARGET_armv7   := armv7-linux-musleabihf -fomit-frame-pointer -mfpu=vfpv3-d16
CLANG_TARGET_armv5   := armv5te-linux-musleabi -fomit-frame-pointer -mthumb
# Moving repeated instructions into functions pays. On x86, toolchain/outline does that.
CLANG_LINK_aarch64   := -machine-outliner-reruns=2,-mllvm,-homogeneous-prolog-epilog
CLANG_LINK_aarch64   := $(CLANG_LINK_aarch64),-mllvm,-enable-post-misched=false
CLANG_LINK_armv7     := -machine-outliner-reruns=2
CLANG_LINK_armv5     := -machine-outliner-reruns=2
HAS_CLANG = $(shell command -v clang >/dev/null && command -v ld.lld >/dev/null && command -v llvm-nm)

ifneq ($(and $(CLANG_TARGET_$(ARCH)),$(HAS_CLANG)),)
COMPILER        := clang
TARGET_CC       := clang --target=$(CLANG_TARGET_$(ARCH))
ARCH_FLAGS      := $(ARCH_FLAGS)
SMALLEST        := -Oz
FAST            := -Os
WARNINGS        += -Wno-missing-field-initializers
SIZE_LINK_FLAGS += -fuse-ld=lld -Wno-unused-command-line-argument \
    -Wl,-O2,--icf=all,--pack-dyn-relocs=relr,-mllvm,$(CLANG_LINK_$(ARCH))
else
COMPILER        := gcc
SMALLEST        := $(shell $(TARGET_CC) -Oz -E - </dev/null >/dev/null 2>&1 && echo -Oz || echo -Os)
FAST            := -O2 -fno-align-functions -fno-align-jumps -fno-align-labels -fno-tree-vectorize \
    -fno-tree-loop-distribute-patterns
ifeq ($(ARCH),i686)
# At -O2 this build is over the limit.
FAST            := -Os
endif
# Thumb is a third smaller. It is not among ARMv5's flags, since musl needs full ARM there.
SIZE_FLAGS      += -ffat-lto-objects $(if $(filter armv5,$(ARCH)),-mthumb)
ifneq ($(filter x86_64 i686,$(ARCH)),)
SIZE_FLAGS      += -malign-data=abi
SIZE_LINK_FLAGS += -Wl,-z,pack-relative-relocs
OUTLINER        := -Btoolchain/outline $(if $(filter x86_64,$(ARCH)),-ffixed-r11)
$(OUT)/coldread.debug: toolchain/outline/as toolchain/outline/outline.awk
$(OUT)/coldread.debug: export OUTLINE_AS = $(TOOL_PREFIX)as
$(OUT)/coldread.debug: export OUTLINE_ARCH = $(ARCH)
$(OUT)/coldread.debug: export OUTLINED = $(filter-out $(HOT),$(SOURCES))
endif
# Optimising the whole program takes half a minute, so it is done for coldread alone, unless QUICK=1.
WHOLE_PROGRAM   := $(if $(QUICK),,$(SMALLEST) $(SIZE_FLAGS) -flto-partition=one \
    $(OUTLINER) -ffile-prefix-map=$(CURDIR)=.)
OPTIMIZE_LINK    = $(or $(and $(filter %/coldread.debug,$@),$(WHOLE_PROGRAM)),-fno-lto)
endif
