# make install, make deb and make dist.
.PHONY: install uninstall deb dist shared-files
PREFIX    ?= /usr/local
BUILT_IN  := $(if $(filter $(ARCH),$(NATIVE)),build,$(OUT))
INSTALLED := $(DESTDIR)$(PREFIX)

# Generated from the tool table. Each stands in build/share where it will stand in PREFIX/share.
SHARED := man/man1/coldread.1 bash-completion/completions/coldread zsh/site-functions/_coldread \
    fish/vendor_completions.d/coldread.fish

shared-files: $(SHARED:%=build/share/%)
build/share/man/%: $(OUT)/manual
	@mkdir -p $(@D) && $< >$@
build/share/%: $(OUT)/completion
	@mkdir -p $(@D) && $< $(firstword $(subst -, ,$(subst /, ,$*))) >$@

install: all build/notices
	@$(MAKE) --silent ARCH=$(NATIVE) shared-files
	install -D $(BUILT_IN)/coldread '$(INSTALLED)/bin/coldread'
	[ ! -e $(BUILT_IN)/coldread-lab ] || install $(BUILT_IN)/coldread-lab '$(INSTALLED)/bin'
	for file in $(SHARED); do install -D -m 644 build/share/$$file '$(INSTALLED)'/share/$$file || exit; done
	install -D -m 644 -t '$(INSTALLED)/share/doc/coldread' kit/field-guide.md build/notices/*.spdx
	install -D -m 644 -t '$(INSTALLED)/share/doc/coldread/licences' build/notices/licences/*

uninstall:
	cd '$(INSTALLED)' && rm -rf bin/coldread bin/coldread-lab $(SHARED:%=share/%) share/doc/coldread

DEBIAN_x86_64  := amd64
DEBIAN_i686    := i386
DEBIAN_aarch64 := arm64
DEBIAN_armv7   := armhf
DEBIAN_armv5   := armel
deb:
	@rm -rf $(OUT)/deb
	@$(MAKE) --silent install PREFIX=/usr DESTDIR=$(OUT)/deb
	@toolchain/deb.sh $(OUT)/deb $(VERSION) $(DEBIAN_$(ARCH)) build

dist:
	@mkdir -p build
	@tar -I 'gzip -9n' -cf build/coldread-$(VERSION).tar.gz --format=ustar --sort=name --mtime=@0 \
	    --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --exclude=__pycache__ \
	    --transform='s,^,coldread-$(VERSION)/,S' \
	    .ci .clang-format .clang-tidy .flake8 .gitignore LICENSE Makefile README.md \
	    docs kit src tests third_party toolchain
	@echo "built build/coldread-$(VERSION).tar.gz"
