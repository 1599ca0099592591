# baremeter against Linux perf, and against the size of its input.

PARTS ?= intel amd

$(BUILD)/benchmarks/%: benchmarks/%.c $(OUT)/libbaremeter.a
	$(call say,CC)
	$(Q)$(TARGET_CC) $(HOSTED_CFLAGS) -fno-omit-frame-pointer -static $^ -lm -o $@

.PHONY: benchmark
benchmark: ## measure overhead beside Linux perf, on the emulator's PARTS
	@scripts/need.sh $(BUILD_PACKAGES) jq
	@$(MAKE) -s products emulator $(BUILD)/conformance/loop $(OUT)/examples/compress \
		$(BUILD)/benchmarks/gaps $(BUILD)/benchmarks/regions
	@benchmarks/against_perf.sh $(BUILD) $(PARTS)

.PHONY: benchmark-scale
benchmark-scale: ## measure time and memory as inputs grow tenfold
	@scripts/need.sh $(BUILD_PACKAGES) time
	@$(MAKE) products emulator
	@benchmarks/scale.sh $(BUILD)
