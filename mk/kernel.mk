# The kernel, and the flat image that holds it and the monitor.

IMAGE := $(BUILD)/baremeter-$(ARCH).bin
PRODUCTS += $(IMAGE) $(OUT)/kernel.elf
BUILD_PACKAGES += linux-libc-dev

# Frame pointers stay, since call graphs go through the kernel. Of the system's headers it uses
# only Linux's constants for the calls that it answers.
KERNEL_CFLAGS := $(BASE_CFLAGS) -Iarch/$(ARCH) -ffreestanding -fno-pie -fno-stack-protector \
	-mgeneral-regs-only -fno-omit-frame-pointer -fno-asynchronous-unwind-tables \
	-fno-unwind-tables -fno-strict-aliasing
KERNEL_LDFLAGS := -static -z noexecstack -z max-page-size=4096 --build-id --no-warn-rwx-segments
KERNEL_SOURCES := boot/boot.c $(shell find kernel arch/$(ARCH) -name '*.[cS]')
include arch/$(ARCH)/arch.mk
UNIT_SOURCES += kernel/memory/ranges.c
KERNEL_OBJECTS := $(sort $(KERNEL_SOURCES:%=$(OUT)/kernel/%.o))

$(OUT)/kernel/%.o: % Makefile mk/kernel.mk arch/$(ARCH)/arch.mk | $(SYSROOT_READY)
	$(call say,CC)
	$(Q)$(TARGET_CC) $(KERNEL_CFLAGS) -MMD -MP -c $< -o $@

$(OUT)/kernel/kernel/payload.S.o: $(OUT)/monitor.elf
$(OUT)/kernel/kernel/payload.S.o: private KERNEL_CFLAGS += -DMONITOR_ELF='"$(OUT)/monitor.elf"'

$(OUT)/kernel/linker.ld: linker.ld arch/$(ARCH)/layout.h
	$(call say,CPP)
	$(Q)$(TARGET_CC) -E -P -x c -Iarch/$(ARCH) $< -o $@

$(OUT)/kernel/whole.elf: $(OUT)/kernel/linker.ld $(KERNEL_OBJECTS)
	$(call say,LD)
	$(Q)$(CROSS)ld $(KERNEL_LDFLAGS) -T $^ $(KERNEL_LIBS) -o $@

# For symbols. The tool reads it on every run, so it goes without the monitor's megabytes.
$(OUT)/kernel.elf: $(OUT)/kernel/whole.elf
	$(call say,GEN)
	$(Q)$(CROSS)objcopy -R .payload $< $@

$(IMAGE): $(OUT)/kernel/whole.elf
	$(call say,BIN)
	$(Q)$(CROSS)objcopy -O binary $< $@

$(addsuffix /%,tidy/kernel tidy/boot tidy/drivers tidy/arch/$(ARCH)): \
	TIDY_FLAGS = --target=$(ARCH)-linux-gnu $(KERNEL_CFLAGS)
