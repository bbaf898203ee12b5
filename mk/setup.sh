#!/bin/sh
# setup.sh GOAL...: installs the system packages that make's goals need, or lists them without root.
# shellcheck disable=SC2086 # package names are lists of words
set -u

# needed COLUMN: the packages for the goals.
needed() {
    awk -v goals=" all $goals " -v column="$1" -v architecture="$(uname -m)" '
        /^[a-z]/ && index(goals, " " $1 " ") && $column != "-" {
            if (split($column, part, "@") == 1 || part[2] == architecture)
                print part[1]
        }' mk/packages | sort -u
}

is_installed() {
    case $manager in
    apt-get) [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u | grep -cx installed)" = 1 ] ;;
    dnf) rpm -q --whatprovides "$1" >/dev/null 2>&1 ;;
    *) false ;;
    esac
}

# Sets as_root to what runs a command as root. Only an administrator is asked for a password.
can_be_root() {
    as_root=
    [ "$(id -u)" != 0 ] || return 0
    as_root=sudo
    id -nG | grep -qwE 'sudo|wheel|admin' && command -v sudo >/dev/null &&
        { [ -t 0 ] || sudo -n true 2>/dev/null; }
}

# Another release of the distribution may lack a package that only tests use; those then skip.
install_with_apt() {
    $as_root apt-get update -qq || echo 'Going on with the package lists that are here.' >&2
    available=
    for package in $missing; do
        if apt-cache policy "$package" | grep -q 'Candidate: [^(]'; then
            available="$available $package"
        else
            echo "This distribution has no $package; going on without it." >&2
        fi
    done
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 $available
}

export LC_ALL=C
goals=$*
for goal; do
    case $goal in
    check-browser | check-field | check-papi | check-release | check-speedscope) goals="$goals check" ;;
    esac
done
column=2
if command -v apt-get >/dev/null; then
    manager=apt-get
elif command -v dnf >/dev/null; then
    manager=dnf
    column=3
else
    manager=
fi

missing=
for package in $(needed $column); do
    is_installed "$package" || missing="$missing $package"
done

if [ -z "$missing" ]; then
    echo 'All the packages are installed.'
elif [ -z "$manager" ]; then
    echo "There is neither apt nor dnf here. On Debian, the packages are:$missing"
elif ! can_be_root; then
    echo "These packages are missing, and only root can install them:"
    echo "  $manager install$missing"
    echo 'Without root, load them as modules or build them, and see docs/install.md.'
elif [ "$manager" = dnf ]; then
    echo "Installing:$missing"
    $as_root dnf install -y --setopt=strict=0 $missing || exit 1
else
    echo "Installing:$missing"
    install_with_apt || exit 1
fi

# A user's own copies of the libraries serve as well as packages.
sh mk/configure.sh >/dev/null
