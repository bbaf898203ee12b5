"""Installing, packaging, and what the build says when something is missing."""
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SANITIZED, Report, build, require, run

pytestmark = pytest.mark.skipif(SANITIZED, reason="the plain build tests the installation")


def make(*arguments, **options):
    return run("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments, **options)


def files(root):
    return {str(path.relative_to(root)) for path in Path(root).rglob("*") if not path.is_dir()}


def do_the_main_job(prefix, *options):
    """As an ordinary user, with nothing but the installed tree to go by."""
    bare = dict(env={"PATH": "/nonexistent"}, unprivileged=True)
    run(prefix / "bin/psrun", *options, "-o", "run.xml", build("../../docs/examples/heat.c", "-lm",
                                                               "-DSTEPS=200"), **bare)
    result = Report(run(prefix / "bin/psprocess", "run.xml", **bare).stdout)
    assert result.rows("Function")[0].name == "relax"
    assert "Processors:" in run(prefix / "bin/psinv", **bare).stdout


def test_an_installed_tree_can_be_moved_and_removed(folder, sampler):
    make("install", "prefix=/opt/psprof", f"DESTDIR={folder}/stage")
    moved = (folder / "stage/opt/psprof").rename(folder / "moved here")
    assert files("stage") == set()
    assert files(moved) >= {
        "bin/psrun", "include/pshwpc.h", "lib/libpshwpc.so", "share/man/man1/psrun.1",
        "share/psprof/schemas/document.xsd", "share/bash-completion/completions/psprocess",
        "share/zsh/site-functions/_psprof", "share/doc/psprof/README"}
    do_the_main_job(moved, "--class", sampler)
    (moved / "bin/other").write_text("")
    make("uninstall", f"prefix={moved}")
    assert files(moved) == {"bin/other"}


def test_other_folders_get_links(folder):
    make("install", f"prefix={folder}/real", f"bindir={folder}/linked/bin",
         f"libdir={folder}/linked/lib64", f"mandir={folder}/linked/man")
    assert files("linked") >= {"bin/psrun", "lib64/libpshwpc.so", "man/man1/psrun.1"}
    do_the_main_job(folder / "linked")
    make("uninstall", f"prefix={folder}/real")
    assert files("linked") == files("real") == set()


def test_the_debian_package_works_unpacked(folder):
    require("dpkg-deb", "dpkg-shlibdeps")
    make("install-strip", "prefix=/usr", f"DESTDIR={folder}/deb/debian/psprof")
    run("sh", ROOT / "mk/deb.sh", "deb", "1.0")
    [package] = folder.glob("psprof_1.0_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libxml2" in depends and "libbinutils" not in depends
    run("dpkg-deb", "--extract", package, "unpacked")
    do_the_main_job(folder / "unpacked/usr")


def configure(status=0, **env):
    return run("sh", ROOT / "mk/configure.sh", env=env, status=status)


def test_a_missing_library_is_named_with_its_packages(folder):
    (folder / "hwloc.h").write_text("#error not installed\n")
    error = configure(CPPFLAGS=f"-I{folder}", status=1).stderr
    assert "hwloc.h: install libhwloc-dev (apt) or hwloc-devel (dnf)" in error
    assert "papi.h" not in error


def test_own_prefixes_become_run_paths(folder):
    assert "no include/papi.h" in configure(PAPI_DIR=str(folder), status=1).stderr
    for name in ("lib", "include"):
        (folder / name).mkdir()
    (folder / "include/papi.h").write_text("#include_next <papi.h>\n")
    found = configure(PAPI_DIR=str(folder), LDFLAGS="-L/opt/deps/lib").stdout
    assert f"-Wl,-rpath,{folder}/lib" in found and "-Wl,-rpath,/opt/deps/lib" in found


def test_setup_without_root_lists_what_is_missing():
    require("apt-get")
    if os.geteuid() != 0:
        pytest.skip("this user might be an administrator, for whom it would install")
    shutil.copytree(ROOT / "mk", "mk")
    with open("mk/packages", "a") as packages:
        packages.write("demo absent-one -\nbench absent-two -\n")
    listed = run("sh", "mk/setup.sh", "demo", unprivileged=True).stdout
    assert "apt-get install" in listed and "absent-one" in listed and "absent-two" not in listed


@pytest.mark.parametrize("header, macro, value, need", [
    ("hwloc.h", "HWLOC_API_VERSION", "0x10b00", "hwloc 2.0 or later"),
    ("papi.h", "PAPI_VERSION", "0x5020000", "PAPI 5.6 or later")])
def test_a_library_that_is_too_old_is_named_with_the_version(folder, header, macro, value, need):
    (folder / header).write_text(f"#include_next <{header}>\n#undef {macro}\n"
                                 f"#define {macro} {value}\n")
    assert need in configure(CPPFLAGS=f"-I{folder}", status=1).stderr


def test_bfd_s_version_is_found_where_there_is_only_its_archive(folder):
    archive = Path(run("gcc", "-print-file-name=libbfd.a").stdout.strip())
    if not archive.is_absolute():
        pytest.skip("there is no libbfd.a")
    shutil.copy(archive, folder)
    version = re.search(r"^BFD: +(2\.\S+)$", run("psinv", "-x").stdout, re.M)[1]
    assert f"-DBFD_VERSION_FOUND={version} " in configure(LDFLAGS=f"-L{folder}").stdout


@pytest.fixture
def foreign_bfd_header(folder):
    """Its sections have one more field than the library's."""
    included = run("gcc", "-M", "-DPACKAGE", "-xc", "-", input="#include <bfd.h>").stdout
    [header] = re.findall(r"\S*/bfd\.h", included)
    (folder / "bfd.h").write_text(re.sub(r"(typedef struct bfd_section\s*{)", r"\1 long extra;",
                                         Path(header).read_text()))
    return f"-I{folder}"


def test_a_bfd_header_of_another_version_stops_the_build(foreign_bfd_header):
    assert "do not match" in configure(CPPFLAGS=foreign_bfd_header, status=1).stderr


def test_a_libbfd_that_crashes_on_closing_a_file_stops_the_build(folder):
    """As that of binutils 2.46 does with the libiberty of 2.40."""
    (folder / "bfd.h").write_text("#include_next <bfd.h>\n"
                                  "#define bfd_close(file) (__builtin_trap(), 1)\n")
    error = configure(CPPFLAGS=f"-I{folder}", status=1).stderr
    assert error.startswith("psprof cannot be built") and "libiberty from one version" in error


def test_binutils_own_headers_serve_though_they_demand_a_package_name(folder):
    """Debian takes that demand out, but a user's own binutils has it."""
    for header in "bfd.h", "dis-asm.h":
        (folder / header).write_text("#ifndef PACKAGE\n#error no package name\n#endif\n"
                                     f"#include_next <{header}>\n")
    objects = [folder / "build/obj" / source.relative_to(ROOT).with_suffix(".o")
               for source in ROOT.glob("psprocess/**/*.c")
               if re.search(r"(bfd|dis-asm)\.h", source.read_text())]
    run("make", "-C", ROOT, f"BUILD={folder}/build", f"CPPFLAGS=-I{folder}", "CFLAGS=-O0", *objects)
    assert objects and all(path.exists() for path in objects)
