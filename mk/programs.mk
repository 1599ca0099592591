# Checks of the programs that people already have: their files, their loader and their calls.

TEST_PACKAGES += lua5.4 python3 sqlite3 xz-utils zstd
SLOW_TEST_PACKAGES += g++ golang-go libbenchmark-dev openssl rustc

# Calls register themselves, so these are linked whole. tests/files/rig.c stands in for the rest.
RIG_SOURCES := tests/files/rig.c $(filter-out %/window.c,$(wildcard user/monitor/tree/*.c)) \
	user/monitor/core/files.c \
	$(addprefix user/monitor/linux/,calls.c content_calls.c descriptors.c directory_calls.c \
		identity.c input.c libraries.c loader.c locks.c made_up.c made_up_machine.c made_up_process.c \
		open.c opened.c process.c status_calls.c threads.c transfers.c) \
	$(addprefix host/files/,input.c keep.c server.c view.c) host/plan/command.c \
	host/plan/surroundings.c host/symbols/cache.c host/symbols/elf_file.c \
	$(addprefix host/os/,directories.c signals.c system.c write_all.c)

$(BUILD)/unit/files: $(patsubst %.c,$(BUILD)/sanitized/%.o,$(RIG_SOURCES) lib/commands/exec.c \
	user/monitor/linux/x86_64/opcodes.c)
$(BUILD)/unit/files: UNIT_LIBS += $(BUILD)/sanitized/units.a $(HOST_LIBS)

$(addprefix $(FUZZ)/,paths loader requests): $(FUZZ)/%: $(FUZZ)/hosted/tests/fuzz/%.o $(FUZZED_LIB) \
	$(call fuzzed,hosted,$(RIG_SOURCES))

RIG_CALLS := $(addsuffix /user/monitor/linux/calls.o,$(BUILD)/sanitized $(FUZZ)/hosted)
$(RIG_CALLS): | $(OUT)/monitor/system_calls.h
$(RIG_CALLS): HOST_INCLUDES += -I$(OUT)/monitor

.PHONY: test-python benchmark-files
test-python: ## run the tests of Debian's CPython on the emulator, or only MODULES='os io'
	@scripts/need.sh $(BUILD_PACKAGES) python3 libpython3.11-testsuite
	@$(MAKE) -s products emulator
	@tests/python/run.sh $(BUILD) $(MODULES)

benchmark-files: ## measure how fast installed programs start and get their files
	@scripts/need.sh $(BUILD_PACKAGES) jq python3 time zstd
	@$(MAKE) -s products emulator
	@benchmarks/files.sh $(BUILD)
