#!/bin/sh
# fetch_debs.sh FOLDER SUITE ARCHITECTURE [--with-dependencies] PACKAGE...
# Unpacks Debian's packages into FOLDER, from the mirror that this machine uses. Nothing is installed,
# and it takes no root: apt gets a state of its own.
set -eu

folder=$1
suite=$2
architecture=$3
shift 3
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
# shellcheck disable=SC2016 # a field of apt's
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
if [ -z "$mirror" ]; then
    echo "apt knows no Debian mirror. Run 'apt-get update' on a Debian machine." >&2
    exit 1
fi

mkdir -p "$folder" "$state/lists/partial" "$state/archives/partial"
: >"$state/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"

own_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 -o Acquire::Languages=none \
        -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
        -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=- "$@"
}

own_apt update --error-on=any
if [ "$1" = --with-dependencies ]; then
    shift
    own_apt install --download-only --no-install-recommends "$@"
else
    (cd "$state/archives" && own_apt download "$@")
fi
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
done
# Absolute links would lead out of the folder, to this machine's files.
find "$folder" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$folder$(readlink "$link")" "$link"
done
