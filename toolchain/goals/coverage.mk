# make coverage  the share of each layer's lines that the tests run; ONLY=word narrows the tests
COVERAGE_OUT := build/coverage
# At -O0 gcc warns of the branches of an inlined comparison that a short literal never takes.
COVERAGE_FLAGS := -O0 --coverage -Wno-stringop-overread

.PHONY: coverage
coverage:
	@$(MAKE) --silent ARCH=sanitize OUT=$(COVERAGE_OUT) TARGET_FLAGS='$(COVERAGE_FLAGS)' \
	    $(addprefix $(COVERAGE_OUT)/,coldread unit-tests dump_table ask_provenance)
	@$(MAKE) --silent test-programs
	@find $(COVERAGE_OUT) -name '*.gcda' -delete
	@-MEASURED=$(COVERAGE_OUT) BUILDS=$(NATIVE) python3 tests/run.py $(ONLY) >$(COVERAGE_OUT)/tests.log
	@tail -n 1 $(COVERAGE_OUT)/tests.log
	@python3 tests/coverage/report.py $(COVERAGE_OUT)

ifeq ($(OUT),$(COVERAGE_OUT))
$(OUT)/coldread.debug: $(OUT)/unconfined.o
$(OUT)/coldread.debug: LINK += -static -Wl,--wrap=main,--wrap=_exit

$(OUT)/unconfined.o: tests/coverage/unconfined.c $(FLAG_FILES)
	@$(TARGET_CC) $(LANGUAGE) $(WARNINGS) -c -o $@ $<
endif
