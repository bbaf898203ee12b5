#!/bin/sh
# Finds the libraries, and prints what the Makefile needs to know of them.
set -u

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
pkg_config=${PKG_CONFIG:-pkg-config}
cppflags=
ldflags=
missing=

# compile SOURCE FLAGS: makes $scratch/probe. bfd.h needs PACKAGE.
compile() {
    # shellcheck disable=SC2086 # these are lists of words
    ${CC:-cc} -DPACKAGE=psprof $cppflags ${CPPFLAGS-} $ldflags ${LDFLAGS-} \
        -o "$scratch/probe" "$1" $2 >"$scratch/log" 2>&1
}

# links HEADER EXPRESSION LIBS: whether a program that uses EXPRESSION builds.
links() {
    printf '#include <%s>\nint main(void) { return !(%s); }\n' "$1" "$2" >"$scratch/probe.c"
    compile "$scratch/probe.c" "$3"
}

# at_least NAME VERSION HEADER CONDITION: the preprocessor's CONDITION holds from that version on.
at_least() {
    printf '#include <%s>\n#if !(%s)\n#error too_old\n#endif\n' "$3" "$4" >"$scratch/version.c"
    if ! compile "$scratch/version.c" -E && grep -q too_old "$scratch/log"; then
        unfit "$1 $2 or later; this one is older"
    fi
}

unfit() {
    missing="$missing  $1
"
}

# folder_of LIBRARY HEADER EXPRESSION LIBS: where the linker finds LIBRARY.
folder_of() {
    links "$2" "$3" "-Wl,--trace $4" &&
        realpath "$(dirname "$(grep -o -m 1 "/[^ ()]*/$1[^/ ()]*" "$scratch/log")")"
}

lacks() {
    unfit "$1: install $2 (apt) or $3 (dnf)"
}

# A library outside the system's folders gets a run path, so that compute nodes find it.
add_run_paths() {
    for word in "$@"; do
        case $word in
        -L/usr/lib | -L/usr/lib64 | -L/usr/lib/*-linux-gnu | -L/lib*) ;;
        -L/*) ldflags="$ldflags $word -Wl,-rpath,${word#-L}" ;;
        esac
    done
}

# library VARIABLE PKG_CONFIG_NAMES LIBS HEADER EXPRESSION APT_PACKAGE DNF_PACKAGE
# shellcheck disable=SC2046,SC2086 # these are lists of words
library() {
    libs=$3
    if [ -n "$2" ] && $pkg_config --exists $2 2>/dev/null; then
        cppflags="$cppflags $($pkg_config --cflags $2 | sed 's/\(^\| \)-I/\1-isystem /g')"
        add_run_paths $($pkg_config --libs-only-L $2)
    fi
    links "$4" "$5" "$libs" || lacks "$4" "$6" "$7"
    echo "$1 = $libs"
}

if ! links stdio.h 'puts("")' ''; then
    cat "$scratch/log" >&2
    echo "The C compiler '${CC:-cc}' cannot build a program. Run 'make setup', or set CC." >&2
    exit 1
fi

# shellcheck disable=SC2086 # a list of words
add_run_paths ${LDFLAGS-}

papi_package=papi
if [ -n "${PAPI_DIR-}" ]; then
    if [ ! -f "$PAPI_DIR/include/papi.h" ]; then
        echo "PAPI_DIR is $PAPI_DIR, which has no include/papi.h. Set it to PAPI's prefix." >&2
        exit 1
    fi
    papi_prefix=$(cd "$PAPI_DIR" && pwd)
    papi_package=
    cppflags="-isystem $papi_prefix/include"
    for folder in "$papi_prefix/lib" "$papi_prefix/lib64"; do
        [ ! -d "$folder" ] || add_run_paths "-L$folder"
    done
fi

library PAPI_LIBS "$papi_package" '-lpapi -lpfm' papi.h 'PAPI_is_initialized()' libpapi-dev papi-devel
echo "PAPI_FOLDER = $(folder_of libpapi papi.h 'PAPI_is_initialized()' -lpapi)"
links perfmon/pfmlib_perf_event.h 'pfm_initialize()' -lpfm || lacks perfmon/pfmlib.h libpfm4-dev libpfm-devel
library XML_LIBS 'libxml-2.0 zlib' '-lxml2 -lz' libxml/xmlschemas.h 'xmlSchemaNewParserCtxt("")' \
    'libxml2-dev and pkg-config' 'libxml2-devel and pkgconf'
links zlib.h 'zlibVersion()' -lz || lacks zlib.h zlib1g-dev zlib-devel
library HWLOC_LIBS hwloc -lhwloc hwloc.h 'hwloc_get_api_version()' libhwloc-dev hwloc-devel
library DW_LIBS libdw '-ldw -lelf' elfutils/libdw.h 'dwarf_errno()' libdw-dev elfutils-devel

# Distributions put libiberty's headers in a folder of their own, or don't.
if links libiberty/demangle.h 'cplus_demangle("", 0)' -liberty; then
    cppflags="$cppflags -DHAVE_LIBIBERTY_FOLDER"
else
    links demangle.h 'cplus_demangle("", 0)' -liberty || lacks demangle.h libiberty-dev binutils-devel
fi
echo "IBERTY_LIBS = -liberty"

# libbfd's shared library is renamed at every update of binutils, which would break an installed
# psprocess. So it is linked statically where it can be; what that needs depends on its version.
bfd_libs=
static='-l:libopcodes.a -l:libbfd.a'
for libs in "$static -l:libsframe.a -liberty -lz -lzstd -ldl" "$static -l:libsframe.a -liberty -lz -ldl" \
    "$static -liberty -lz -ldl" '-lopcodes -lbfd -liberty'; do
    if links dis-asm.h 'bfd_openr("", 0) && disassembler(0, 0, 0, 0)' "$libs"; then
        bfd_libs=$libs
        break
    fi
done
[ -n "$bfd_libs" ] || lacks bfd.h 'binutils-dev and libzstd-dev' 'binutils-devel and libzstd-devel'
echo "BFD_LIBS = $bfd_libs"
if links dis-asm.h '(init_disassemble_info(0, 0, 0, 0), 0)' "$bfd_libs"; then
    cppflags="$cppflags -DHAVE_STYLED_DISASSEMBLER"
fi

# A libbfd links with another binutils' bfd.h, and then misreads every file; or with an older
# libiberty, and then crashes on closing one. A program for another machine cannot be run here;
# psprocess then has bfd_init's own check.
cat >"$scratch/match.c" <<'END'
#include <bfd.h>
#include <string.h>
int main(int argc, char **argv)
{
#ifdef BFD_INIT_MAGIC
        if (bfd_init() != BFD_INIT_MAGIC)
                return 1;
#endif
        bfd *file = bfd_openr(argv[0], 0);
        asection *text = file && bfd_check_format(file, bfd_object) ? file->sections : 0;

        while (text && strcmp(text->name, ".text") != 0)
                text = text->next;
        return !(text && text->owner == file && (text->flags & SEC_CODE) && argc && bfd_close(file));
}
END
if [ -n "$bfd_libs" ] && links stdio.h 1 '' && "$scratch/probe" 2>/dev/null &&
    compile "$scratch/match.c" "$bfd_libs" && ! { "$scratch/probe"; } 2>/dev/null; then
    unfit "a bfd.h, libbfd and libiberty from one version of binutils; these do not match"
fi

# libbfd has no call or header that gives its version. The name of its shared library does, and so
# does what it tells the handler of a failed assertion.
cat >"$scratch/assert.c" <<'END'
#include <bfd.h>
#include <stdio.h>
void bfd_assert(const char *, int);
static void print(const char *format, const char *version, const char *file, int line)
{
        puts(version);
}
int main(void)
{
        bfd_set_assert_handler(print);
        bfd_assert("", 0);
}
END
bfd_version=
if bfd_folder=$(folder_of libbfd bfd.h 'bfd_openr("", 0)' "$bfd_libs"); then
    bfd_version=$({ readlink "$bfd_folder/libbfd.so" || ls "$bfd_folder"; } |
        sed -n 's/.*libbfd-\([0-9.]*[0-9]\).*/\1/p' | tail -n 1)
fi
if [ -z "$bfd_version" ] && compile "$scratch/assert.c" "$bfd_libs"; then
    bfd_version=$("$scratch/probe" 2>/dev/null | sed 's/(.*)//' | grep -o '[0-9]\+\.[0-9.]*[0-9]' | head -n 1)
fi
bfd_number=$(echo "${bfd_version:-0}" | awk -F. '{ print $1 * 100 + $2 }')
cppflags="$cppflags -DBFD_VERSION_FOUND=${bfd_version:-unknown} -DBFD_VERSION_NUMBER=$bfd_number"

# docs/install.md has the same versions.
at_least gcc 8 stdio.h 'defined __clang__ || __GNUC__ >= 8'
at_least glibc 2.28 stdio.h '__GLIBC__ * 100 + __GLIBC_MINOR__ >= 228'
at_least PAPI 5.6 papi.h 'PAPI_VERSION >= PAPI_VERSION_NUMBER(5, 6, 0, 0)'
at_least libxml2 2.9.5 libxml/xmlversion.h 'LIBXML_VERSION >= 20905'
at_least hwloc 2.0 hwloc.h 'HWLOC_API_VERSION >= 0x20000'
at_least elfutils 0.176 elfutils/version.h '_ELFUTILS_PREREQ(0, 176)'
if [ -n "$bfd_version" ] && [ "$bfd_number" -lt 230 ]; then
    unfit "binutils 2.30 or later; this one is $bfd_version"
fi

if [ -n "$missing" ]; then
    printf 'psprof cannot be built without:\n%s' "$missing" >&2
    echo "Run 'make setup', or point PAPI_DIR, PKG_CONFIG_PATH, CPPFLAGS and LDFLAGS at your own copies." >&2
    exit 1
fi
echo "CONFIG_CPPFLAGS = $cppflags"
echo "CONFIG_LDFLAGS = $ldflags"
