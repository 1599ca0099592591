# Checks of events against outside sources.

SLOW_TEST_PACKAGES += libpapi-dev
LINT_PACKAGES += libpapi-dev

EVENTS_LINUX ?= linux-source-6.12
EVENTS_TREE := $(BUILD)/pmu-events/$(EVENTS_LINUX)

.PHONY: check-events
check-events: all ## compare libpfm4's names with Intel's event lists, as Linux has them
	$(Q)scripts/need.sh jq xz-utils $(EVENTS_LINUX)
	$(Q)[ -e $(EVENTS_TREE)/mapfile.csv ] || { mkdir -p $(EVENTS_TREE) && \
		tar -xf /usr/src/$(EVENTS_LINUX).tar.xz -C $(EVENTS_TREE) --strip-components=6 \
			$(EVENTS_LINUX)/tools/perf/pmu-events/arch/x86; }
	$(Q)BUILD=$(BUILD) tests/check_libpfm.sh $(EVENTS_TREE)
