#!/bin/sh
# Installs a Debian 12 server into a directory, from the mirror that apt uses, and starts nothing.
# Usage: debian-tree.sh DIRECTORY
# Only root can. For anyone else it makes no tree, and the tests that need one are skipped.
set -eu
tree=$1
packages=openssh-server,cron,sudo,systemd,systemd-sysv,udev,dbus,nginx,postgresql,curl,rsyslog
packages=$packages,logrotate,ca-certificates,python3-minimal,libcap2-bin,git
[ "$(id -u)" -eq 0 ] || exit 0

# shellcheck disable=SC2016 # apt expands this
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
[ -n "$mirror" ] || { echo "debian-tree: apt has no Debian mirror; set DEBIAN_MIRROR" >&2; exit 0; }

echo "install a Debian server in $tree"
rm -rf "$tree"
mkdir -p "$tree/usr/sbin" "$tree/etc/dpkg/dpkg.cfg.d"
printf '#!/bin/sh\nexit 101\n' >"$tree/usr/sbin/policy-rc.d"
chmod 755 "$tree/usr/sbin/policy-rc.d"
echo force-unsafe-io >"$tree/etc/dpkg/dpkg.cfg.d/unsafe-io"
# In namespaces of its own, so that no mount or process outlasts it.
unshare --mount --pid --fork --uts sh -c 'hostname web-01 && exec "$@"' - \
    debootstrap --include="$packages" bookworm "$tree" "$mirror" >"$tree.log" 2>&1 ||
    { tail -n 20 "$tree.log" >&2; exit 1; }
rm -f "$tree/usr/sbin/policy-rc.d" "$tree/etc/dpkg/dpkg.cfg.d/unsafe-io" "$tree"/var/cache/apt/archives/*.deb
# debootstrap copies these from this machine.
echo web-01 >"$tree/etc/hostname"
echo 'nameserver 192.0.2.53' >"$tree/etc/resolv.conf"
