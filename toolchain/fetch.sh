#!/bin/sh
# Fetches one pinned tarball, checks its hash and unpacks it.
# Usage: fetch.sh POOL_PATH SHA256 DIRECTORY
# MIRROR is a Debian mirror's URL or a folder of tarballs; by default, the mirror that apt uses.
set -eu
pool_path=$1 sha256=$2 directory=$3
name=${pool_path##*/}
tarball=$directory.tarball
apt_helper=/usr/lib/apt/apt-helper

# The distribution's own archives first, so that third-party ones are seldom asked.
apt_mirrors() {
    command -v apt-get >/dev/null || return 0
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
        awk -v own="$codename" '{ print ($1 == own ? 0 : 1), $2 }' | sort -u |
        awk '!seen[$2]++ { print $2 }'
}

# apt's own downloader knows the machine's proxy and credentials.
download() {
    rm -f "$tarball"
    if [ -x "$apt_helper" ]; then
        "$apt_helper" -o APT::Sandbox::User="$(id -un)" download-file "$1" "$tarball" >/dev/null 2>&1
    else
        curl --fail --silent --location --output "$tarball" "$1"
    fi
}

obtain() {
    if [ -d "${MIRROR:-}" ]; then
        cp "$MIRROR/$name" "$tarball"
        return
    fi
    for mirror in ${MIRROR:-$(apt_mirrors)}; do
        for component in main universe; do
            download "${mirror%/}/pool/$component/$pool_path" && return
        done
    done
    return 1
}

echo "fetch $name"
mkdir -p "$(dirname "$directory")"
if ! obtain; then
    echo "fetch: cannot get $name from ${MIRROR:-the mirrors that apt is set up with}." >&2
    echo "fetch: run make with MIRROR=<a Debian mirror's URL> or MIRROR=<a folder that holds it>." >&2
    exit 1
fi
if [ "$(sha256sum <"$tarball")" != "$sha256  -" ]; then
    rm -f "$tarball"
    echo "fetch: $name does not have the pinned SHA-256 $sha256; refusing to build it." >&2
    exit 1
fi
rm -rf "$directory"
mkdir "$directory"
tar -xf "$tarball" -C "$directory" --strip-components=1 --no-same-owner
rm "$tarball"
