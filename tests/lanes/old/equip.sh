#!/bin/sh
# equip.sh FOLDER: makes a small system there, with glibc 2.28 and the oldest libraries.
set -eu

root=$1
$CONDA_CREATE "$root" sysroot_linux-64=2.28 gcc_impl_linux-64=8.5 gxx_impl_linux-64=8.5 \
    elfutils=0.176 libxml2=2.9.5 zlib \
    bash coreutils findutils gawk grep make patchelf pkg-config sed python pytest pytest-xdist >/dev/null
for tool in gcc g++ ar nm objcopy readelf strip; do
    ln -sf "x86_64-conda-linux-gnu-$tool" "$root/bin/$tool"
done
ln -sfn lib "$root/lib64"
ln -sf gcc "$root/bin/cc"
ln -sf bash "$root/bin/sh"

# conda-forge has no libbfd and no PAPI 6. Debian 11's need nothing newer than glibc 2.28.
sh mk/fetch_debs.sh "$root/debian" bullseye amd64 binutils-dev libiberty-dev libpapi6.0 libpapi-dev \
    libcmocka0 libcmocka-dev
libraries=$root/debian/usr/lib/x86_64-linux-gnu
cp -a "$libraries"/libbfd.a "$libraries"/libopcodes.a "$libraries"/libiberty.a \
    "$libraries"/libpapi.so* "$libraries"/libcmocka.so* "$root/lib"
cp -a "$root"/debian/usr/include/* "$root/include"

# The newest libpfm, so that class PAPI runs on whatever CPU this machine has; and an hwloc whose
# package would ask for a newer libxml2.
$CONDA_CREATE "$root/more" --no-deps papi libhwloc=2.0.3 >/dev/null
cp -a "$root"/more/lib/libpfm.so* "$root"/more/lib/libhwloc.so* "$root/lib"
cp -a "$root/more/include/perfmon" "$root"/more/include/hwloc* "$root/include"
rm -rf "$root/debian" "$root/more"
