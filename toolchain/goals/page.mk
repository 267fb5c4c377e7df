# The HTML report's style sheet and script, with a NUL between them, as gzip in a C initialiser.
LANGUAGE += -isystem build/page

$(OUT)/src/output/page/assets.o build/lint/src/output/page/assets.c.ok: build/page/packed_assets.h

build/page/packed_assets.h: src/output/page/report.css src/output/page/report.js
	@mkdir -p $(@D)
	@{ sed 's/^ *//' $<; printf '\0'; sed 's/^ *//; /^\/\//d' $(word 2,$^); } | gzip -9n | \
	    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@.$$$$ && mv $@.$$$$ $@
