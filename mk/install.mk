# Installing and packaging.

prefix = $(or $(PREFIX),/usr/local)
exec_prefix = $(prefix)
bindir = $(exec_prefix)/bin
libdir = $(exec_prefix)/lib
includedir = $(prefix)/include
datarootdir = $(prefix)/share
mandir = $(datarootdir)/man
docdir = $(datarootdir)/doc/psprof

INSTALL_SCRIPT = BUILD='$(BUILD)' DESTDIR='$(DESTDIR)' prefix='$(prefix)' bindir='$(bindir)' \
	libdir='$(libdir)' includedir='$(includedir)' datarootdir='$(datarootdir)' \
	mandir='$(mandir)' docdir='$(docdir)' sh mk/install.sh

.PHONY: install install-strip uninstall dist deb
install install-strip: all
	$(Q)$(INSTALL_SCRIPT) $@

uninstall:
	$(Q)$(INSTALL_SCRIPT) $@

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=psprof-$(VERSION)/ -o $(BUILD)/psprof-$(VERSION).tar.gz HEAD

deb: all
	$(Q)rm -rf $(BUILD)/deb
	$(Q)$(MAKE) --no-print-directory install-strip prefix=/usr DESTDIR=$(BUILD)/deb/debian/psprof
	$(Q)sh mk/deb.sh $(BUILD)/deb $(VERSION)
