# Compiles the libraries and the product for $(ARCH), into $(OUT).
# ARCH=sanitize is this machine's gcc and C library under ASan and UBSan, for tests.

LIBRARIES := bearssl jsmn lz4 xz zlib zstd
UPSTREAM  ?= build/upstream
OUT       := build/$(ARCH)
include $(wildcard third_party/*.mk)

SOURCES      := $(sort $(shell find src -name '*.c' -not -path 'src/lab/*'))
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
RIGS         := $(patsubst tests/e2e/%.c,%,$(wildcard tests/e2e/*.c))
GENERATORS   := $(patsubst toolchain/%.c,%,$(wildcard toolchain/*.c))
UNPACKED     := $(LIBRARIES:%=$(UPSTREAM)/%/.unpacked)
ALL_UPSTREAM := $(UNPACKED) $(UPSTREAM)/musl/.unpacked

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
    -Wmissing-prototypes -Wcast-qual -Wformat=2 -Wvla -Wundef -Wwrite-strings
LIBRARY_FLAGS := $(foreach l,$(LIBRARIES),-isystem $(UPSTREAM)/$l/$($l_INCLUDE) $($l_DEFINES))
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc $(LIBRARY_FLAGS)

ifeq ($(ARCH),sanitize)
TARGET_CC    := gcc
TARGET_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LINK          = $(TARGET_CC) $(TARGET_FLAGS) -no-pie -o $@ $(filter %.o,$^)
else
ifeq ($(wildcard toolchain/$(ARCH).mk),)
$(error ARCH=$(ARCH) is not a target; choose from $(TARGETS))
endif
include toolchain/$(ARCH).mk
TOOL_PREFIX := $(if $(filter $(ARCH),$(NATIVE)),,$(TRIPLET)-)
TARGET_CC   := $(TOOL_PREFIX)gcc
MUSL_CC     := $(TARGET_CC)
STRIP       := $(TOOL_PREFIX)strip
MUSL        ?= $(OUT)/musl
LIBC        := $(MUSL)/lib/libc.a
CODE_FLAGS  := $(ARCH_FLAGS) $(if $(IMAGE_BASE),-fno-pie,-fPIE) -fstack-protector-strong \
    -ffunction-sections -fdata-sections -U_FORTIFY_SOURCE
include toolchain/size.mk
TARGET_FLAGS = -g $(CODE_FLAGS) $(OPTIMIZE) $(SIZE_FLAGS) -ffile-prefix-map=$(CURDIR)=. \
    -nostdinc -isystem $(MUSL)/include
# Spelled out, because gcc's own -static-pie picks the wrong start files and links dynamically.
LINK = $(TARGET_CC) $(ARCH_FLAGS) $(SIZE_LINK_FLAGS) $(OPTIMIZE_LINK) -nostdlib -o $@ \
    $(if $(IMAGE_BASE),-no-pie $(MUSL)/lib/crt1.o,-pie $(MUSL)/lib/rcrt1.o) \
    -Wl,-static,--no-dynamic-linker,--gc-sections,-z,text,-z,relro,-z,now,-z,noexecstack \
    $(MUSL)/lib/crti.o $(filter %.o,$^) -Wl,--start-group $(LIBC) \
    $(shell $(MUSL_CC) $(ARCH_FLAGS) -print-libgcc-file-name) -Wl,--end-group $(MUSL)/lib/crtn.o

# A third of musl is mathematics, of which only printf and strtod need a little.
MUSL_TREE    := $(abspath $(UPSTREAM))/musl
MUSL_UNUSED  := aio complex crypt ipc math mq
MUSL_MATH    := __fpclassify* __signbit* copysign* fabs* fmod* frexp* scalbn* __math_invalid*
MUSL_SOURCES  = $(addsuffix /*.c,$(filter-out $(MUSL_UNUSED:%=$(MUSL_TREE)/src/%), \
    $(wildcard $(MUSL_TREE)/src/*)) $(addprefix $(MUSL_TREE)/,src/malloc/mallocng crt)) \
    $(MUSL_MATH:%=$(MUSL_TREE)/src/math/%.c)

$(OUT)/musl/lib/libc.a: $(UPSTREAM)/musl/.unpacked toolchain/$(ARCH).mk
	@command -v $(MUSL_CC) >/dev/null || \
	    { echo "$(MUSL_CC) is missing: install it, or let 'make kit' do so" >&2; exit 1; }
	@echo "build musl for $(ARCH)"
	@rm -rf $(OUT)/musl $(OUT)/musl-objects && mkdir -p $(OUT)/musl-objects
	+@(cd $(OUT)/musl-objects && \
	    $(MUSL_TREE)/configure --target=$(TRIPLET) --prefix=/ --disable-shared \
	        --disable-wrapper CROSS_COMPILE=$(TOOL_PREFIX) CC=$(MUSL_CC) CFLAGS='$(CODE_FLAGS)' && \
	    $(MAKE) DESTDIR=../musl install-headers && \
	    $(MAKE) DESTDIR=../musl BASE_GLOBS='$(MUSL_SOURCES)' \
	        ARCH_GLOBS='$$(addsuffix /$$(ARCH)/*.[csS],$$(filter-out %/math %/ldso,$$(SRC_DIRS)))' \
	        install-libs) \
	    >$(OUT)/musl.log 2>&1 || { tail -n 20 $(OUT)/musl.log; exit 1; }
	@rm -rf $(OUT)/musl-objects

# A binary for another machine must not inherit this one's ARCH in musl's own Makefile.
MAKEOVERRIDES := $(filter-out ARCH=%,$(MAKEOVERRIDES))
unexport ARCH
endif

# The stamp holds the pinned hash, so that a change of flags alone downloads nothing.
.PRECIOUS: $(UPSTREAM)/%/.unpacked
$(UPSTREAM)/%/.unpacked: third_party/%.mk
	@grep -qsx $($*_SHA256) $@ || { \
	    MIRROR='$(MIRROR)' toolchain/fetch.sh '$($*_TARBALL)' $($*_SHA256) $(@D) && \
	    echo $($*_SHA256) >$@; }

# Their names tell how the files here were made, so that another way makes them again.
COMPILER_STAMP := $(OUT)/compiled.$(or $(COMPILER),gcc)
LINK_STAMP     := $(OUT)/linked.$(if $(WHOLE_PROGRAM),whole,plainly)
FLAG_FILES     := toolchain/build.mk toolchain/size.mk $(COMPILER_STAMP)
$(COMPILER_STAMP) $(LINK_STAMP):
	@mkdir -p $(@D) && rm -f $(basename $@).* && touch $@

define library_rules
LIBRARY_OBJECTS += $($1_SOURCES:%.c=$(OUT)/$1/%.o)
$(OUT)/$1/%.o: third_party/$1.mk $(FLAG_FILES) $(UNPACKED) $(LIBC)
	@mkdir -p $$(@D)
	@$$(TARGET_CC) $$(TARGET_FLAGS) $(LIBRARY_FLAGS) $($1_CFLAGS) -c -o $$@ $(UPSTREAM)/$1/$$*.c
endef
$(foreach l,$(LIBRARIES),$(eval $(call library_rules,$l)))

OBJECTS      := $(SOURCES:%.c=$(OUT)/%.o)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(OUT)/%.o)
CORE_OBJECTS := $(filter-out $(OUT)/src/cli/%,$(OBJECTS)) $(LIBRARY_OBJECTS)
ALL_OBJECTS  := $(OBJECTS) $(UNIT_OBJECTS) $(RIGS:%=$(OUT)/tests/e2e/%.o) \
    $(GENERATORS:%=$(OUT)/toolchain/%.o)

$(ALL_OBJECTS): $(OUT)/%.o: %.c $(FLAG_FILES) $(UNPACKED) $(LIBC)
	@mkdir -p $(@D)
	@$(TARGET_CC) $(LANGUAGE) $(WARNINGS) $(TARGET_FLAGS) -MMD -MP -c -o $@ $<

$(OUT)/unit-tests: $(UNIT_OBJECTS) $(CORE_OBJECTS)
	@$(LINK)

$(GENERATORS:%=$(OUT)/%): $(OUT)/%: $(OUT)/toolchain/%.o $(CORE_OBJECTS)
	@$(LINK)

$(RIGS:%=$(OUT)/%): $(OUT)/%: $(OUT)/tests/e2e/%.o
	@$(LINK)

$(OUT)/coldread.debug: $(OBJECTS) $(LIBRARY_OBJECTS) $(LINK_STAMP)
	@$(LINK) $(IMAGE_FLAGS)

$(OUT)/coldread: $(OUT)/coldread.debug toolchain/check-binary.sh toolchain/pack/pack.sh
ifeq ($(ARCH),sanitize)
	@cp $< $@
else
	@toolchain/check-binary.sh $< $(OBJECTS) $(LIBRARY_OBJECTS)
	@toolchain/pack/pack.sh $(STRIP) $< $@
endif
	@echo "built $@"

-include $(ALL_OBJECTS:.o=.d)
