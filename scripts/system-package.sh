#!/bin/sh
# Installs redis, chromium or cjk-font with the system's package manager, unless it is there.
set -eu
PATH="$PATH:$PWD/.venv/bin"

has() { command -v "$1" >/dev/null 2>&1; }

case "$1" in
redis)
    { has redis-server || has valkey-server; } && exit 0
    apt=redis-server brew=redis conda=redis-server
    ;;
chromium)
    { has chromium || has chromium-browser || has google-chrome; } && exit 0
    apt=chromium brew='' conda=''
    ;;
cjk-font)
    { [ "$(uname)" = Darwin ] || { has fc-list && [ -n "$(fc-list :lang=ko)" ]; }; } && exit 0
    apt='fonts-noto-cjk fontconfig' brew='' conda=''
    ;;
esac

as_root=''
[ "$(id -u)" = 0 ] || as_root=sudo
conda_tool=$(for tool in micromamba mamba conda; do has $tool && echo $tool && break; done || true)

if has apt-get && { [ -z "$as_root" ] || has sudo; }; then
    echo "$1 was not found, so $apt is being installed with apt."
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt >/dev/null
elif [ -n "$brew" ] && has brew; then
    echo "$1 was not found, so $brew is being installed with Homebrew."
    brew install "$brew"
elif [ -n "$conda" ] && [ -n "$conda_tool" ]; then
    echo "$1 was not found, so $conda is being installed from conda-forge into .tools."
    "$conda_tool" create -y -q -p "$PWD/.tools" --override-channels -c conda-forge "$conda"
    ln -sf "$PWD/.tools/bin/$conda" .venv/bin/
else
    echo "$1 was not found, and no package manager here can install it. Install it yourself." >&2
    # Only Redis is needed by the product. The tests that need the others say so.
    [ "$1" != redis ]
fi
