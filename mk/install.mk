# Installing and packaging. ARCHES='x86_64 aarch64' delivers both images.

PREFIX ?= /usr/local
ARCHES ?= $(ARCH)
TEST_PACKAGES += groff-base
SLOW_TEST_PACKAGES += cmake dpkg-dev git lintian

$(BUILD)/host/host/manual/completion.o: host/manual/completion.bash

.PHONY: every-arch install uninstall deb
every-arch:
	@for arch in $(ARCHES); do $(MAKE) ARCH=$$arch all || exit; done

install: every-arch ## install under PREFIX (default /usr/local); DESTDIR stages it
	$(Q)scripts/install.sh "$(DESTDIR)$(PREFIX)" $(BUILD) $(ARCHES)

uninstall: ## remove what install put under PREFIX
	$(Q)scripts/install.sh "$(DESTDIR)$(PREFIX)"

deb: every-arch ## write a Debian package to build/
	@scripts/need.sh dpkg-dev
	$(Q)scripts/deb.sh $(VERSION) $(BUILD) $(ARCHES)
