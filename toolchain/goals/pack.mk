# coldread's data is stored compressed, and unpacked at its entry point. See docs/kit.md.
ifneq ($(ARCH),sanitize)
$(OUT)/coldread.debug: $(OUT)/unpack.o $(OUT)/image.ld
IMAGE_FLAGS := -T $(OUT)/image.ld

# At a fixed address there is no dynamic section.
$(OUT)/image.ld: toolchain/pack/image.ld toolchain/goals/pack.mk toolchain/$(ARCH).mk
	@mkdir -p $(@D)
	@sed -e 's/IMAGE_BASE/$(or $(IMAGE_BASE),0)/' $(if $(IMAGE_BASE),-e /dynamic/d) $< >$@

# It runs before there is a canary, a jump table or a relocated pointer.
$(OUT)/unpack.o: toolchain/pack/unpack.c toolchain/pack/unzstd.h toolchain/goals/pack.mk $(FLAG_FILES) $(LIBC)
	@$(TARGET_CC) -std=c11 $(WARNINGS) $(TARGET_FLAGS) -Os -isystem $(UPSTREAM)/musl -fno-lto \
	    -fno-stack-protector -fno-jump-tables -fno-builtin $(if $(filter armv5,$(ARCH)),-marm) -c -o $@ $<
endif

build/lint/toolchain/pack/unpack.c.ok: LANGUAGE += -isystem $(UPSTREAM)/musl
build/lint/toolchain/pack/unpack.c.ok: $(UPSTREAM)/musl/.unpacked
