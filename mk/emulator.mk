# QEMU with the PMU model, and Linux as its judge. build.sh keeps its own cache, outside the checkout.

TEST_PRODUCTS += emulator

.PHONY: emulator conformance
emulator: ## build QEMU with the PMU model (once; it is cached)
	@emulator/build.sh >/dev/null

# The tool knows the emulator's name in the cache, which is a hash of its sources.
$(BUILD)/host/host/targets/emulator.o: emulator/build.sh $(wildcard emulator/model/* emulator/qemu/*)
$(BUILD)/host/host/targets/emulator.o tidy/host/targets/emulator.c: private HOSTED_CFLAGS += \
	-DEMULATOR_IN_CACHE='"$(shell XDG_CACHE_HOME=/ emulator/build.sh --path)"'

# The files that join the model to QEMU need QEMU's headers, some of them generated.
QEMU_TREE = $(shell emulator/build.sh --tree)
GLIB_SYSTEM_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
tidy/emulator/%: TIDY_FLAGS = -std=gnu11 -D_GNU_SOURCE $(GLIB_SYSTEM_FLAGS) -DCOMPILING_PER_TARGET \
	-DCONFIG_TARGET='"x86_64-softmmu-config-target.h"' \
	-DCONFIG_DEVICES='"x86_64-softmmu-config-devices.h"' -iquote $(CURDIR) \
	$(addprefix -isystem $(QEMU_TREE)/,. build include target/i386 tcg/i386 host/include/generic)
$(addprefix tidy/,$(wildcard emulator/*/*.c)): | emulator

# A guest that tests the model without the product's drivers.
TEST_PRODUCTS += $(BUILD)/emulator/guest
EMULATOR_GUEST_FLAGS := $(BASE_CFLAGS) -m32 -ffreestanding -fno-pic -fno-stack-protector \
	-mgeneral-regs-only
tidy/tests/emulator/%: TIDY_FLAGS = --target=i386-none-elf $(EMULATOR_GUEST_FLAGS) -Wno-unknown-attributes

$(BUILD)/emulator/guest: tests/emulator/start.S tests/emulator/guest.c
	$(call say,LD)
	$(Q)x86_64-linux-gnu-gcc $(EMULATOR_GUEST_FLAGS) -nostdlib -static $^ -o $@ \
		-Wl,-N,-Ttext=0x100000,--build-id=none,--no-warn-rwx-segments

TEST_PRODUCTS += $(BUILD)/conformance/loop

$(BUILD)/conformance/loop: tests/conformance/loop.S
	$(call say,LD)
	$(Q)x86_64-linux-gnu-gcc -nostdlib -static $< -o $@

conformance: ## check the emulator and our counts against Debian's Linux and perf
	@scripts/need.sh $(BUILD_PACKAGES) bats parallel
	@$(MAKE) products emulator $(BUILD)/conformance/loop
	@BUILD=$(BUILD) tests/run.sh tests/conformance/*.bats

EVERYDAY_PACKAGES := sqlite3 python3 xz-utils gzip jq bzip2 zstd perl mawk

.PHONY: benchmark-emulator benchmark-cost
benchmark-emulator: ## compare the emulator's counts and speed with Cachegrind's
	@scripts/need.sh $(BUILD_PACKAGES) $(EVERYDAY_PACKAGES) valgrind
	@$(MAKE) -s products emulator
	@benchmarks/against_cachegrind.sh $(BUILD)

benchmark-cost: ## see how well the emulator's cost ranks programs by their real time
	@scripts/need.sh $(BUILD_PACKAGES) $(EVERYDAY_PACKAGES)
	@$(MAKE) -s products emulator
	@benchmarks/cost_against_time.sh $(BUILD)
