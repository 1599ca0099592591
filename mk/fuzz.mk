# The parsers under libFuzzer and the sanitizers.

FUZZ_PACKAGES := clang cpio device-tree-compiler jq libclang-rt-dev libfdt-dev
SLOW_TEST_PACKAGES += $(FUZZ_PACKAGES)
SLOW_TEST_PRODUCTS += fuzzers
LINT_PACKAGES += libclang-rt-dev libfdt-dev

FUZZ := $(BUILD)/fuzz
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c tests/fuzz/kernel/*.c)))
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# The stack's depth is left out, since it varies with where the stack begins.
FUZZ_COVERAGE := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
fuzzed = $(patsubst %.c,$(FUZZ)/$(1)/%.o,$(2))

.SECONDEXPANSION:
$(FUZZ)/hosted/%.o: %.c | $$(GENERATED)
	$(call say,CC)
	$(Q)clang $(HOSTED_CFLAGS) -w $(HOST_INCLUDES) $(FUZZ_FLAGS) $(FUZZ_COVERAGE) \
		-MMD -MP -c $< -o $@

# The kernel's files run as they are, with physical memory at an address that a process may have.
FUZZ_KERNEL_FLAGS := $(HOSTED_CFLAGS) -Iarch/x86_64 -DDIRECT_MAP=0x200000000000
tidy/tests/fuzz/kernel/%: TIDY_FLAGS = $(FUZZ_KERNEL_FLAGS)
$(FUZZ)/kernel/%.o: %.c
	$(call say,CC)
	$(Q)clang $(FUZZ_KERNEL_FLAGS) -w $(FUZZ_FLAGS) $(FUZZ_COVERAGE) -MMD -MP -c $< -o $@

# The sanitizer's own must stay in use.
$(FUZZ)/kernel/kernel/text.o: FUZZ_KERNEL_FLAGS += -ffreestanding \
	$(foreach f,memmove memcmp strlen,-D$(f)=kernel_$(f))

# Tracing its edit distances would take most of the time, and guide nothing.
$(FUZZ)/hosted/lib/events/suggest.o: FUZZ_COVERAGE :=

# How often a copy crosses a page varies with the addresses of the stack and the heap.
$(call fuzzed,kernel,kernel/memory/space.c tests/fuzz/kernel/mappings.c): FUZZ_COVERAGE :=

FUZZED_LIB := $(call fuzzed,hosted,$(sort $(shell find lib -name '*.c')))
$(addprefix $(FUZZ)/,job event config upload log archive): $(FUZZ)/%: \
	$(FUZZ)/hosted/tests/fuzz/%.o $(FUZZED_LIB)
$(FUZZ)/log: $$(HOST_OBJECTS) $(call fuzzed,hosted,host/os/directories.c host/os/input.c host/os/system.c host/os/tool.c \
	$(sort $(shell find host/compare host/bench host/report host/symbols -name '*.c')))
$(FUZZ)/archive: $(call fuzzed,hosted,user/monitor/core/files.c) $(OUT)/monitor/builtin/spin.o
$(FUZZ)/mappings: $(call fuzzed,kernel,tests/fuzz/kernel/mappings.c $(addprefix kernel/memory/,mappings.c space.c ranges.c))
$(FUZZ)/signal_frame: $(call fuzzed,kernel,tests/fuzz/kernel/signal_frame.c) \
	$(call fuzzed,hosted,user/monitor/linux/x86_64/frame.c)
$(FUZZ)/boot: $(call fuzzed,kernel,tests/fuzz/kernel/boot.c kernel/memory/ranges.c kernel/text.c \
	$(addprefix boot/,boot.c multiboot1.c multiboot2.c devicetree.c) drivers/acpi.c user/monitor/backends/x86_64/aml.c)

$(addprefix $(FUZZ)/,$(FUZZERS)):
	$(call say,LD)
	$(Q)clang $(FUZZ_FLAGS) -fsanitize=fuzzer -no-pie $^ $(HOST_LIBS) -lfdt -o $@

.PHONY: fuzz fuzzers
fuzzers: products $(addprefix $(FUZZ)/,$(FUZZERS))
	$(Q)tests/fuzz/seeds.sh $(BUILD) $(FUZZ)/seeds

FUZZ_SECONDS ?= 60
fuzz: ## fuzz each parser of FUZZERS for FUZZ_SECONDS; what they learn stays under build/fuzz
	@scripts/need.sh $(BUILD_PACKAGES) $(FUZZ_PACKAGES)
	@$(MAKE) fuzzers
	@$(MAKE) -k $(addprefix fuzz/,$(FUZZERS))

fuzz/%:
	@CORPUS=$(FUZZ)/corpus/$* tests/fuzz/run.sh $(BUILD) $* -max_total_time=$(FUZZ_SECONDS)
