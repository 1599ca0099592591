# Branch records and precise samples: the tools that must read them, and what they cost.

SLOW_TEST_PACKAGES += linux-perf bolt-19

.PHONY: benchmark-precise
benchmark-precise: ## measure the cost of :p, -b and -d beside Linux perf
	@scripts/need.sh $(BUILD_PACKAGES) jq
	@$(MAKE) -s products emulator $(BUILD)/benchmarks/gaps
	@benchmarks/precise.sh $(BUILD)
