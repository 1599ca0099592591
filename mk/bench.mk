# The benchmark harness, which users link, and the suite, which the monitor embeds.

PRODUCTS += $(OUT)/libbaremeter-bench.a

HARNESS_SOURCES := $(sort $(wildcard user/harness/*.c user/harness/$(ARCH)/*.c))
# Benchmarks are listed in the order of the link.
SUITE_SOURCES := $(wildcard user/suite/$(ARCH)/insn.c) $(sort $(wildcard user/suite/mem_*.c)) \
	user/suite/branch.c user/suite/sys.c $(wildcard user/suite/$(ARCH)/sys.c)
SUITE_SOURCES += $(filter-out $(SUITE_SOURCES),$(sort $(wildcard user/suite/*.c user/suite/$(ARCH)/*.c)))

$(OUT)/libbaremeter-bench.a: $(HARNESS_SOURCES:%.c=$(OUT)/runtime/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(CROSS)ar qcsD $@ $^

$(OUT)/builtin/suite: $(SUITE_SOURCES:%.c=$(OUT)/runtime/%.o) $(OUT)/libbaremeter-bench.a \
		$(OUT)/libbaremeter.a
	$(call say,LD)
	$(Q)$(TARGET_CC) -static -Wl,--build-id,--gc-sections $^ -o $@

$(OUT)/monitor-symbols.elf: $(OUT)/monitor/builtin/suite.o

tidy/user/harness/% tidy/user/suite/%: TIDY_FLAGS = $(RUNTIME_CFLAGS)
tidy/tests/programs/amd_clock.c: TIDY_FLAGS = $(RUNTIME_CFLAGS)

SLOW_TEST_PACKAGES += libbenchmark-tools python3-scipy

.PHONY: benchmark-silicon
benchmark-silicon: all ## check `bench --target linux` against what is known of this machine's CPU
	@scripts/need.sh llvm
	@BUILD=$(BUILD) benchmarks/silicon.sh
