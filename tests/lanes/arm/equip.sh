#!/bin/sh
# equip.sh FOLDER: unpacks Debian's arm64 libraries, busybox and kernel there.
set -eu

suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
sh mk/fetch_debs.sh "$1" "$suite" arm64 --with-dependencies libc6-dev libpapi-dev libpfm4-dev \
    libxml2-dev binutils-dev libiberty-dev libdw-dev libhwloc-dev zlib1g-dev libzstd-dev \
    libopenblas0-serial busybox-static linux-image-cloud-arm64
