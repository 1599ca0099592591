# The first thing to try, and the debugger.

EXAMPLE := $(OUT)/examples/compress
# Any file of a few megabytes would do; this one comes with the C library.
EXAMPLE_INPUT = $(realpath $(shell $(TARGET_CC) -print-file-name=libc.a))
TEST_PRODUCTS += $(EXAMPLE)
TEST_PACKAGES += busybox-static g++

$(EXAMPLE): examples/compress.c | $(SYSROOT_READY)
	$(call say,CC)
	$(Q)$(TARGET_CC) $(BASE_CFLAGS) $(TARGET_CFLAGS) -fno-omit-frame-pointer -static $< \
		$(TARGET_LDFLAGS) -lz -o $@

.PHONY: run debug
run: ## set up, build, count an installed program, and profile zlib
	@scripts/need.sh $(BUILD_PACKAGES) qemu-system-x86
	@$(MAKE) -s products $(EXAMPLE)
	@emulator/build.sh >/dev/null || echo "Going on with --target qemu, which samples by timer." >&2
	@$(MAKE) run-example

.PHONY: run-example
run-example:
	$(BUILD)/baremeter stat sha256sum $(EXAMPLE_INPUT)
	$(BUILD)/baremeter record -c 40000 $(EXAMPLE) $(EXAMPLE_INPUT)

JOB ?= record -n 2000 builtin:spin
debug: ## stop at the kernel's first C line in gdb; JOB='record ./program' chooses what runs
	@scripts/need.sh $(BUILD_PACKAGES) gdb
	@$(MAKE) products emulator
	@scripts/debug.sh $(BUILD) $(JOB)
