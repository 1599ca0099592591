# The bootable stick.

# Debian builds GRUB for PCs only on amd64.
USB_PACKAGES := mtools xorriso grub-common \
	$(if $(filter x86_64,$(shell uname -m)),grub-pc-bin grub-efi-amd64-bin)
TEST_PACKAGES += $(USB_PACKAGES) cpio
SLOW_TEST_PACKAGES += dosfstools ovmf ipxe-qemu qemu-efi-aarch64 bochs bochs-term bochsbios vgabios python3-labgrid
UNIT_SOURCES += user/monitor/backends/x86_64/aml.c

$(BUILD)/host/host/image/files.o: boot/grub.cfg

JOBS ?= examples/usb.jobs
.PHONY: usb usb-image
usb: ## write build/usb.img, a bootable stick; JOBS=FILE chooses its jobs
	@scripts/need.sh $(BUILD_PACKAGES) $(USB_PACKAGES)
	@$(MAKE) usb-image

usb-image: products
	$(BUILD)/baremeter image $(JOBS) -o $(BUILD)/usb.img

TEST_PRODUCTS += $(BUILD)/tests/read_screen
$(BUILD)/tests/read_screen: tests/usb/read_screen.c
	$(call say,CC)
	$(Q)$(CC) $(HOSTED_CFLAGS) $< -o $@
