# What the tests of names, of compare and of other tools' formats need, and their benchmark.

TEST_PACKAGES += clang debuginfod
SLOW_TEST_PACKAGES += linux-perf valgrind

UNIT_SOURCES += host/symbols/shorten.c
UNIT_LIBS += $(shell pkg-config --libs glib-2.0)

.PHONY: benchmark-large-report
benchmark-large-report: ## time a report of ten million samples with stacks, beside perf's
	@scripts/need.sh $(BUILD_PACKAGES) jq time python3 linux-perf
	@$(MAKE) products emulator $(BUILD)/benchmarks/repeat_samples
	@benchmarks/large_report.sh $(BUILD)
