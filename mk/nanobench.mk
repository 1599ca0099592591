# The task that measures one snippet. The monitor embeds it as builtin:snippet.

SNIPPET_SOURCES := $(sort $(wildcard user/nanobench/*.c user/nanobench/$(ARCH)/*.c))
SNIPPET_CFLAGS := $(HOSTED_CFLAGS) -Iuser/runtime/$(ARCH)
tidy/user/nanobench/%: TIDY_FLAGS = $(SNIPPET_CFLAGS)

$(OUT)/snippet/%.o: %.c
	$(call say,CC)
	$(Q)$(TARGET_CC) $(SNIPPET_CFLAGS) -fno-pie -fno-stack-protector -MMD -MP -c $< -o $@

# It runs between a snippet's runs, while the vector registers are the snippet's.
$(OUT)/snippet/user/nanobench/round.o: SNIPPET_CFLAGS += -mgeneral-regs-only

$(OUT)/builtin/snippet: $(SNIPPET_SOURCES:%.c=$(OUT)/snippet/%.o) $(OUT)/libbaremeter.a
	$(call say,LD)
	$(Q)$(TARGET_CC) -static -Wl,--build-id,--gc-sections $^ -o $@

ifneq ($(wildcard user/nanobench/$(ARCH)),)
$(OUT)/monitor-symbols.elf: $(OUT)/monitor/builtin/snippet.o
endif

.PHONY: benchmark-nanobench
benchmark-nanobench: all emulator ## time one snippet, and 1,000, on the emulator; BESIDE names another build of the tool
	@benchmarks/nanobench.sh $(BUILD)/baremeter $(BESIDE)
