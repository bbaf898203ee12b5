#!/bin/sh
# Carries out make's install, install-strip or uninstall. The folders come in the environment.
#
# The commands find the agent and their data relative to themselves, which is what lets the tree
# be moved. So the files always go under prefix, and another bindir, libdir or includedir gets links.
# shellcheck disable=SC2154
set -eu
umask 022

action=$1
manifest=$DESTDIR$prefix/share/psprof/installed-files

# The manifest names files relative to prefix, so that a moved tree can still be removed.
note() {
    realpath -ms --relative-to="$prefix" "$1" >>"$manifest"
}

uninstall() {
    while IFS= read -r file; do
        rm -f "$DESTDIR$prefix/$file"
    done <"$manifest"
    rm -f "$manifest"
    for folder in "$prefix/lib/psprof" "$prefix/share/psprof" "$docdir"; do
        [ ! -d "$DESTDIR$folder" ] || find "$DESTDIR$folder" -depth -type d -empty -delete
    done
}

# put FILE PATH: a running program keeps the old file, since that is replaced and not rewritten.
put() {
    mkdir -p "$(dirname "$DESTDIR$2")"
    if [ -L "$1" ]; then
        ln -sfn "$(readlink "$1")" "$DESTDIR$2"
    elif [ -x "$1" ]; then
        install -m 755 "$1" "$DESTDIR$2"
        [ "$action" != install-strip ] || ${STRIP:-strip} --strip-unneeded "$DESTDIR$2"
    else
        install -m 644 "$1" "$DESTDIR$2"
    fi
    note "$2"
}

# put_tree PART FOLDER: the built tree's PART, with links to it in FOLDER if that is elsewhere.
put_tree() {
    [ -d "$BUILD/$1" ] || return 0
    find "$BUILD/$1" ! -type d -printf '%P\n' | sort | while IFS= read -r file; do
        put "$BUILD/$1/$file" "$prefix/$1/$file"
        if [ "${file#psprof/}" = "$file" ] &&
            [ "$(realpath -m "$DESTDIR$2")" != "$(realpath -m "$DESTDIR$prefix/$1")" ]; then
            mkdir -p "$(dirname "$DESTDIR$2/$file")"
            ln -sfnr "$DESTDIR$prefix/$1/$file" "$DESTDIR$2/$file"
            note "$2/$file"
        fi
    done
}

if [ "$action" = uninstall ]; then
    if [ ! -f "$manifest" ]; then
        echo "psprof is not installed in $DESTDIR$prefix. Give the prefix that 'make install' had." >&2
        exit 1
    fi
    uninstall
    exit 0
fi

if ! mkdir -p "$(dirname "$manifest")" || ! : >"$manifest"; then
    echo "Cannot install into $DESTDIR$prefix. Without root, use: make install prefix=\$HOME/.local" >&2
    exit 1
fi
put_tree bin "$bindir"
put_tree lib "$libdir"
put_tree include "$includedir"
put_tree share "$prefix/share"
for page in docs/man/*.[1-8]; do
    put "$page" "$mandir/man${page##*.}/${page##*/}"
done
for command in psrun psprocess psinv; do
    put completions/psprof.bash "$datarootdir/bash-completion/completions/$command"
done
put completions/_psprof "$datarootdir/zsh/site-functions/_psprof"
find README ChangeLog docs -type f ! -path 'docs/man/*' | sort | while IFS= read -r file; do
    put "$file" "$docdir/$file"
done
echo "Installed psprof in $DESTDIR$prefix"
