# The monitor, which the kernel embeds, and the programs that the monitor embeds.

BUILD_PACKAGES += libjansson-dev zlib1g-dev libpfm4-dev

MONITOR_SOURCES := $(sort $(shell find user/monitor lib -name '*.c' -not -path 'user/monitor/*/*/*') \
	$(wildcard user/monitor/*/$(ARCH)/*.c))
MONITOR_LIBS += -lpfm -ljansson -lz -lm
GENERATED += $(OUT)/monitor/system_calls.h
tidy/user/monitor/%: TIDY_FLAGS = $(HOSTED_CFLAGS) -I$(OUT)/monitor

# TARGET_CFLAGS and TARGET_LDFLAGS find the libraries of another architecture.
$(OUT)/monitor/%.o: %.c Makefile mk/monitor.mk | $(OUT)/monitor/system_calls.h $(SYSROOT_READY)
	$(call say,CC)
	$(Q)$(TARGET_CC) $(HOSTED_CFLAGS) $(TARGET_CFLAGS) -I$(OUT)/monitor -fno-pie \
		-ffunction-sections -fdata-sections -MMD -MP -c $< -o $@

$(OUT)/monitor/system_calls.h: | $(OUT)/libraries
	$(call say,GEN)
	$(Q)$(TARGET_CC) -dM -E -include asm/unistd.h - </dev/null | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) .*/{__NR_\1, "\1"},/p' | LC_ALL=C sort >$@

# To build $(OUT)/builtin/NAME in as builtin:NAME, add a rule such as the one for spin.
$(OUT)/monitor-symbols.elf: $(OUT)/monitor/builtin/spin.o
$(OUT)/monitor-symbols.elf: $(MONITOR_SOURCES:%.c=$(OUT)/monitor/%.o) $(OUT)/libbaremeter.a
	$(call say,LD)
	$(Q)$(TARGET_CC) -static -Wl,--gc-sections $(TARGET_LDFLAGS) $^ $(MONITOR_LIBS) -o $@

$(OUT)/monitor.elf: $(OUT)/monitor-symbols.elf
	$(call say,GEN)
	$(Q)$(CROSS)strip $< -o $@

$(OUT)/monitor/builtin/%.o: $(OUT)/builtin/% user/monitor/core/embed.S
	$(call say,GEN)
	$(Q)$(CROSS)strip --strip-debug $< -o $(@:.o=.bytes)
	$(Q)$(TARGET_CC) -DFILE='"$(@:.o=.bytes)"' -DNAME='"builtin:$*"' -c user/monitor/core/embed.S -o $@

$(OUT)/builtin/spin: user/builtin/spin.c
	$(call say,CC)
	$(Q)$(TARGET_CC) $(BASE_CFLAGS) -fno-omit-frame-pointer -static -nostdlib \
		-Wl,--build-id,-z,noseparate-code $< -o $@

PRODUCTS += $(OUT)/monitor.elf
