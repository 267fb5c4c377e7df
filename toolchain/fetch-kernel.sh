#!/bin/sh
# Fetches Debian's kernel for a target, from the archives that apt is set up with, for tests to boot.
# apt works on lists of its own here, so this machine's dpkg gains no architecture.
# Usage: fetch-kernel.sh DEBIAN_ARCHITECTURE FLAVOUR FILE
set -eu
architecture=$1 flavour=$2 kernel=$3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache"
: >"$work/status"
cat >"$work/apt.conf" <<END
APT::Architecture "$architecture";
#clear APT::Architectures;
#clear APT::Update;
APT::Architectures { "$architecture"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::Cache "$work/cache";
Dir::State::lists "$work/lists";
Dir::State::status "$work/status";
END

# One unreachable third-party source fails the update, yet the kernel may still be listed.
apt-get -c "$work/apt.conf" -qq update || :
package=$(apt-cache -c "$work/apt.conf" depends "linux-image-$flavour" |
    awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2; exit }')
if [ -z "$package" ]; then
    echo "fetch-kernel: apt's archives have no linux-image-$flavour for $architecture." >&2
    echo "fetch-kernel: put a kernel that boots on QEMU's virt machine at $kernel." >&2
    exit 1
fi

echo "fetch $package"
(cd "$work" && apt-get -c apt.conf -qq download "$package")
# The kernel comes before the modules, which take far longer to unpack.
dpkg-deb --fsys-tarfile "$work"/*.deb 2>/dev/null |
    tar -xO --occurrence=1 "./boot/vmlinuz-${package#linux-image-}" >"$work/vmlinuz"
mkdir -p "$(dirname "$kernel")"
mv "$work/vmlinuz" "$kernel"
