#!/bin/sh
# deb.sh FOLDER VERSION: packs the tree staged in FOLDER/debian/psprof, and puts the package
# beside FOLDER.
set -eu
umask 022

cd "$1"
version=$2
tree=debian/psprof
architecture=$(dpkg --print-architecture)

# dpkg keeps the list of files itself, and Debian's zsh looks in another folder.
rm "$tree/usr/share/psprof/installed-files"
mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"
find "$tree/usr/share/man" -type f -exec gzip -9n {} +
mkdir "$tree/DEBIAN"

printf 'Source: psprof\n\nPackage: psprof\nArchitecture: any\n' >debian/control
depends=$(find "$tree/usr/bin" "$tree/usr/lib" -type f -perm -u+x -exec dpkg-shlibdeps -O {} +)

cat >"$tree/DEBIAN/control" <<END
Package: psprof
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-psprof maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Suggests: libc6-dbg, libdebuginfod1
Section: devel
Priority: optional
Description: sampling profiler for native code
 psrun samples or counts a program's events, psprocess reports them by module,
 file, function and line, and psinv records the machine's hardware. They need
 neither root nor hardware counters.
END
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$tree" "../psprof_${version}_$architecture.deb"
