# baremeter against Linux perf, and against the size of its input.

PARTS ?= intel amd

$(BUILD)/benchmarks/%: benchmarks/%.c $(OUT)/libbaremeter.a
	$(call say,CC)
	$(Q)$(TARGET_CC) $(HOSTED_CFLAGS) -fno-omit-frame-pointer -static $^ -lm -o $@

$(BUILD)/benchmarks/window.so: benchmarks/window.c
	$(call say,CC)
	$(Q)$(TARGET_CC) $(HOSTED_CFLAGS) -shared -fPIC $< -o $@

.PHONY: benchmark benchmark-real benchmark-loop
benchmark: ## measure beside perf and Cachegrind: benchmark-emulator, -files, -real and -loop in turn
	@for part in emulator files real loop; do $(MAKE) benchmark-$$part || exit; done

benchmark-real: ## sample sqlite3, python3 and xz beside perf, on the first of the emulator's PARTS
	@scripts/need.sh $(BUILD_PACKAGES) $(USB_PACKAGES) gdb-multiarch jq python3 sqlite3 xz-utils
	@$(MAKE) -s products emulator $(addprefix $(BUILD)/benchmarks/,window.so clock gaps)
	@benchmarks/real_programs.sh $(BUILD) $(firstword $(PARTS))

benchmark-loop: ## measure the interrupt, regions and start-up beside perf, on each of PARTS
	@scripts/need.sh $(BUILD_PACKAGES) jq
	@$(MAKE) -s products emulator $(BUILD)/conformance/loop $(OUT)/examples/compress \
		$(BUILD)/benchmarks/gaps $(BUILD)/benchmarks/regions
	@benchmarks/against_perf.sh $(BUILD) $(PARTS)
	@$(MAKE) -s ARCH=aarch64 all
	@benchmarks/arm_samples.sh $(BUILD)

.PHONY: benchmark-scale benchmark-size
benchmark-size: ## count the kernel's lines of code
	@benchmarks/kernel_size.sh

benchmark-scale: ## measure time and memory as inputs grow tenfold
	@scripts/need.sh $(BUILD_PACKAGES) time
	@$(MAKE) products emulator
	@benchmarks/scale.sh $(BUILD)
