#!/bin/sh
# Unpacks a package whose programs the tests use, and one library that it needs, without installing
# its services. Where that fails, those tests are skipped and say so.
# Usage: unpack-package.sh DIRECTORY PACKAGE LIBRARY_PREFIX [INSTALLED_PACKAGE_OF_THE_SAME_VERSION]
set -eu
directory=$1 package=$2 library_prefix=$3 sibling=${4:-}
[ ! -d "$directory" ] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A program that links to its sibling's private library needs the very same version.
download() {
    if [ -n "$sibling" ]; then
        package=$package=$(dpkg-query --show --showformat '${Version}' "$sibling") || return
    fi
    library=$(apt-cache depends "$package" |
        awk -v prefix="$library_prefix" '$1 == "Depends:" && index($2, prefix) == 1 { print $2 }') &&
        (cd "$work" && apt-get -qq download "$package" "$library")
}

if ! download 2>/dev/null; then
    echo "setup: cannot download $2" >&2
    exit 0
fi
for archive in "$work"/*.deb; do
    dpkg -x "$archive" "$work/tree"
done
mkdir -p "$(dirname "$directory")"
mv "$work/tree" "$directory"
