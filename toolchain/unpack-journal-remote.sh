#!/bin/sh
# Unpacks systemd-journal-remote, which writes journals for the tests, without installing the
# services of its package. Where that fails, those tests are skipped and say so.
# Usage: unpack-journal-remote.sh DIRECTORY
set -eu
directory=$1
[ ! -d "$directory" ] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# It links to the installed systemd's private library, so the versions must be the same.
download() {
    package=systemd-journal-remote=$(dpkg-query --show --showformat '${Version}' systemd) &&
        library=$(apt-cache depends "$package" | awk '/Depends: libmicrohttpd/ { print $2 }') &&
        (cd "$work" && apt-get -qq download "$package" "$library")
}

if ! download 2>/dev/null; then
    echo "setup: cannot download systemd-journal-remote" >&2
    exit 0
fi
for archive in "$work"/*.deb; do
    dpkg -x "$archive" "$work/tree"
done
mkdir -p "$(dirname "$directory")"
mv "$work/tree" "$directory"
