KERNEL_SOURCES += boot/multiboot1.c boot/multiboot2.c boot/firmware.c boot/uefi.c boot/uefi_loader.c \
	drivers/acpi.c drivers/font.S drivers/numa.c drivers/screen.c drivers/uart16550.c
KERNEL_CFLAGS += -mcmodel=kernel -mno-red-zone -fcf-protection=none
KERNEL_LDFLAGS += -e start32

# These run before anything is mapped at the address where the kernel is linked.
$(OUT)/kernel/boot/uefi.c.o $(OUT)/kernel/boot/uefi_loader.c.o: private KERNEL_CFLAGS += -mcmodel=small -fpie

BUILD_PACKAGES += fonts-spleen
FONT_DIRECTORIES := /usr/share/consolefonts /usr/lib/kbd/consolefonts /usr/share/kbd/consolefonts
FONT ?= $(firstword $(foreach name,spleen-8x16 default8x16, \
	$(wildcard $(FONT_DIRECTORIES:%=%/$(name).psf*))) spleen-8x16.psfu.gz)
$(OUT)/kernel/drivers/font.S.o: $(OUT)/kernel/font.psf
$(OUT)/kernel/drivers/font.S.o: private KERNEL_CFLAGS += -DFONT_FILE='"$(OUT)/kernel/font.psf"'
# PSF 2, whose first byte is 0x72, has 28 more bytes of header than PSF 1.
$(OUT)/kernel/font.psf: $(FONT)
	$(call say,GEN)
	$(Q)gzip -dcf $< | tail -c +$$(gzip -dcf $< | od -An -N1 -tx1 | sed 's/36/1/; s/72/29/' | tr -d ' ') >$@
