# --target ssh and --target reboot.

$(BUILD)/host/host/targets/once/machine.o: host/targets/once/steps.sh

TEST_PACKAGES += openssl sbsigntool

REBOOT_TEST_PACKAGES := binutils fdisk openssh-client ovmf xz-utils
.PHONY: test-reboot
test-reboot: ## prove --target ssh and reboot on a Debian guest, with Secure Boot off and on
	@scripts/need.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(REBOOT_TEST_PACKAGES)
	@$(MAKE) products
	BUILD=$(BUILD) bats --timing tests/reboot/*.bats
