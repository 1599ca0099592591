# Reports and symbols, in the baremeter command.

BUILD_PACKAGES += libprotobuf-c-dev protobuf-c-compiler protobuf-compiler
HOST_PACKAGES += libprotobuf-c

# For its demanglers.
BUILD_PACKAGES += libiberty-dev
HOST_LIBS += -liberty

GENERATED += $(BUILD)/host/profile.pb-c.h
HOST_OBJECTS += $(BUILD)/host/profile.pb-c.o

$(BUILD)/host/profile.pb-c.c $(BUILD)/host/profile.pb-c.h &: host/report/formats/profile.proto | $(OUT)/libraries
	$(call say,GEN)
	$(Q)protoc --proto_path=$(<D) --c_out=$(@D) $(<F)

$(BUILD)/host/profile.pb-c.o: $(BUILD)/host/profile.pb-c.c
	$(call say,CC)
	$(Q)$(CC) -O2 -c $< -o $@

$(BUILD)/host/host/report/assets.o: $(wildcard host/report/assets/*)

TEST_PACKAGES += g++ libxml2-utils
SLOW_TEST_PACKAGES += chromium fonts-dejavu-core golang-go nodejs npm rustc
SLOW_TEST_PRODUCTS += $(BUILD)/viewers/package.json

$(BUILD)/viewers/package.json: tests/viewers/package.json
	$(call say,NPM)
	$(Q)cp $< $@ && npm install --prefix $(@D) --no-package-lock --ignore-scripts --loglevel error

$(BUILD)/benchmarks/repeat_samples: $(patsubst %.c,$(BUILD)/host/%.o, \
		benchmarks/repeat_samples.c lib/base/alloc.c lib/base/base64.c $(wildcard lib/log/*.c))
	$(call say,LD)
	$(Q)$(CC) $^ -ljansson -lz -o $@

.PHONY: benchmark-reports
benchmark-reports: ## measure serial bytes a sample, and reports of 10 million samples
	@scripts/need.sh $(BUILD_PACKAGES) jq time
	@$(MAKE) products emulator $(OUT)/examples/compress $(BUILD)/benchmarks/clock \
		$(BUILD)/benchmarks/repeat_samples
	@benchmarks/reports.sh $(BUILD)
