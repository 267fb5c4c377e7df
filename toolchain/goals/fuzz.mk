# make fuzz     run each target of tests/fuzz for SECONDS_EACH of processor time; ONLY=name runs one
SECONDS_EACH := 300
FUZZ_OUT     := build/libfuzzer
FUZZ_CC      := clang -O1 -gline-tables-only -fno-sanitize-recover=all
FUZZ_TARGETS := $(filter-out %/replay.c,$(wildcard tests/fuzz/*.c))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ_OUT)/%.o,$(filter-out src/cli/%,$(SOURCES)) \
    src/lab/strace.c $(FUZZ_TARGETS))

.PHONY: fuzz
fuzz:
	@toolchain/setup.sh fuzz
	@$(MAKE) $(OUT)/coldread $(FUZZ_OUT)/fuzzer
	@python3 tests/fuzz/campaign.py $(FUZZ_OUT) $(SECONDS_EACH) $(ONLY)

$(FUZZ_OBJECTS): $(FUZZ_OUT)/%.o: %.c $(UNPACKED)
	@mkdir -p $(@D)
	@$(FUZZ_CC) -fsanitize=fuzzer-no-link,address,undefined $(LANGUAGE) -MMD -MP -c -o $@ $<

# The libraries are fuzzed by their makers. ASan shows whether we give them the room that they need.
define fuzz_library_rules
FUZZ_LIBRARY_OBJECTS += $($1_SOURCES:%.c=$(FUZZ_OUT)/$1/%.o)
$(FUZZ_OUT)/$1/%.o: third_party/$1.mk $(UNPACKED)
	@mkdir -p $$(@D)
	@$(FUZZ_CC) -fsanitize=address -w $(LIBRARY_FLAGS) $($1_CFLAGS) -c -o $$@ $(UPSTREAM)/$1/$$*.c
endef
$(foreach l,$(LIBRARIES),$(eval $(call fuzz_library_rules,$l)))

$(FUZZ_OUT)/fuzzer: $(FUZZ_OBJECTS) $(FUZZ_LIBRARY_OBJECTS)
	@$(FUZZ_CC) -fsanitize=fuzzer,address,undefined -o $@ $^

-include $(FUZZ_OBJECTS:.o=.d)

# The same targets behind a plain main, for make test.
ifeq ($(ARCH),sanitize)
REPLAY_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(FUZZ_TARGETS) tests/fuzz/replay.c)
test-programs: $(OUT)/fuzz-replay

$(REPLAY_OBJECTS): $(OUT)/%.o: %.c $(FLAG_FILES) $(UNPACKED)
	@mkdir -p $(@D)
	@$(TARGET_CC) $(LANGUAGE) $(WARNINGS) $(TARGET_FLAGS) -MMD -MP -c -o $@ $<

$(OUT)/fuzz-replay: $(REPLAY_OBJECTS) $(CORE_OBJECTS) $(OUT)/src/lab/strace.o
	@$(LINK)

-include $(REPLAY_OBJECTS:.o=.d)
endif
