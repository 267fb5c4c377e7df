#!/bin/sh
# Packs a tree that 'make install PREFIX=/usr' filled, after changing it to Debian's customs.
# Usage: deb.sh TREE VERSION DEBIAN_ARCHITECTURE DIRECTORY
set -eu
tree=$1 version=$2 architecture=$3
package=$4/coldread_${version}_$architecture.deb
share=$tree/usr/share

gzip -9n "$share"/man/man1/*
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
(cd "$share/doc/coldread/licences" && tail -n +1 -- *) >"$share/doc/coldread/copyright"
rm -r "$share/doc/coldread/licences"

mkdir "$tree/DEBIAN"
(cd "$tree" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2) >"$tree/DEBIAN/md5sums"
cat >"$tree/DEBIAN/control" <<END
Package: coldread
Version: $version
Architecture: $architecture
Maintainer: The coldread authors <maintainers@coldread.invalid>
Installed-Size: $(find "$tree/usr" -type f -printf '%s\n' | awk '{ sum += $1 } END { print int(sum / 1024) + 1 }')
Section: admin
Priority: optional
Description: read-only triage of a Linux host or its image
 Tells who logged in, what runs, what it talks to and what will start it
 again, by parsing files. It runs nothing and changes nothing.
END
chmod -R u=rwX,go=rX "$tree"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-0} dpkg-deb --root-owner-group -Zxz --build "$tree" "$package" >/dev/null
echo "built $package"
