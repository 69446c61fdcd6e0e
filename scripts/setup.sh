# shellcheck shell=bash
# The set-up that the scripts beside this file share. Source it.
#
#   PROJECT, VENV             the checkout, and its virtual environment
#   ensure_venv [EXTRA]       imgbuild is installed in VENV, with that extra
#   ensure_packages NAME...   these packages of the distribution are installed
#   ensure_programs NAME...   these programs of conda-forge are in VENV
#   ensure_engine             an engine answers, if need be the private one
#
# Each does nothing when it has nothing to do, writes only to standard error, leaves standard input alone,
# and returns 3 when it fails.

PROJECT=$(CDPATH='' cd -P -- "${BASH_SOURCE[0]%/*}/.." && pwd)
VENV=$PROJECT/.venv

say() { printf '%s\n' "$*" >&2; }

can_be_root() { ((EUID == 0)) || { command -v sudo >/dev/null && sudo true </dev/null; }; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo --preserve-env=http_proxy,https_proxy,no_proxy "$@"
    fi
}

# Runs as root, in a shell of its own. A package's scripts ask policy-rc.d before they start a service. This
# one refuses only below our own apt-get, so it does no harm even if a power cut leaves it in place.
_install_without_services() {
    policy=/usr/sbin/policy-rc.d
    exec 9>/run/lock/imgbuild-packages.lock && flock 9
    if ! grep -qs IMGBUILD_NO_SERVICES $policy && [[ -e $policy || -L $policy ]]; then
        mv $policy $policy.kept || return
    fi
    trap 'rm -f $policy; [[ ! -e $policy.kept && ! -L $policy.kept ]] || mv $policy.kept $policy' EXIT
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' '[ -z "$IMGBUILD_NO_SERVICES" ] || exit 101' \
        "[ ! -x $policy.kept ] || exec $policy.kept \"\$@\"" >$policy
    chmod 755 $policy

    shopt -s nullglob
    local unit units_before=(/lib/systemd/system/*)
    export IMGBUILD_NO_SERVICES=1 DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
    # One broken source of somebody else's must not stop the installation.
    apt-get -q update || true
    apt-get -q -y -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 \
        install --no-install-recommends --no-remove "$@" || return
    command -v systemctl >/dev/null || return 0
    for unit in /lib/systemd/system/{containerd,docker,podman}*; do # nor at the next boot
        [[ " ${units_before[*]} " == *" $unit "* ]] || systemctl --quiet disable "${unit##*/}" || true
    done
}

ensure_packages() {
    local name missing=()
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        say "install this system's equivalent of these Debian packages, then try again: ${missing[*]}"
        return 3
    fi
    say "installing ${missing[*]} with apt-get; no service will be started"
    if ! can_be_root; then
        say "that needs root: ask for \`apt-get install ${missing[*]}\`, then try again"
        return 3
    fi
    as_root bash -c "$(declare -f _install_without_services); _install_without_services \"\$@\"" \
        bash "${missing[@]}" </dev/null >&2 || {
        say "apt-get could not install ${missing[*]}"
        return 3
    }
}

_find_python() {
    local python
    for python in python3 /usr/bin/python3 python3.{14,13,12,11,10}; do
        if "$python" -Ic 'import ensurepip, ssl, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            printf '%s' "$python"
            return
        fi
    done
    return 1
}

_make_venv() {
    local python
    if ! python=$(_find_python); then
        ensure_packages python3 python3-venv ca-certificates || return
        python=$(_find_python) || {
            say "imgbuild needs Python 3.10 or later on PATH; this is $(python3 --version 2>&1)"
            return 3
        }
    fi
    say "making the virtual environment $VENV"
    find "$VENV/" -mindepth 1 ! -name setup.lock -delete && "$python" -Im venv "$VENV"
}

# A virtual environment has its own path written all through it.
_venv_moved() { [[ -e $VENV/setup.path && $(<"$VENV/setup.path") != "$PROJECT" ]]; }

_venv_is_current() {
    [[ -x $VENV/bin/python && -x $VENV/bin/imgbuild && -e $1 ]] && ! _venv_moved &&
        [[ $(<"$1") == "$(<"$PROJECT/pyproject.toml")" ]]
}

ensure_venv() {
    local extra=${1:-}
    local stamp=$VENV/setup-${extra:-plain}.stamp
    _venv_is_current "$stamp" && return
    if [[ -L $VENV ]] && _venv_moved; then
        say "$VENV is a link to another checkout's environment, which a set-up here would empty: remove the link"
        return 3
    fi
    if ! mkdir -p "$VENV" || [[ ! -w $VENV ]]; then
        say "cannot write $VENV: use a checkout of your own"
        return 3
    fi
    (
        flock -n 9 || { say "waiting for another set-up of $VENV" && flock 9; }
        _venv_is_current "$stamp" && exit
        if _venv_moved || ! "$VENV/bin/python" -Ic 'import ensurepip' 2>/dev/null; then
            _make_venv || exit 3
        fi
        cd "$PROJECT" || exit 3
        printf '%s' "$PROJECT" >"$VENV/setup.path"
        say "installing imgbuild${extra:+[$extra]} and its dependencies in $VENV"
        # pip, which knows this host's mirror, and leaves alone whatever already meets a requirement.
        "$VENV/bin/python" -Im pip --version >/dev/null 2>&1 || "$VENV/bin/python" -Im ensurepip
        PIP_USER=0 "$VENV/bin/python" -Im pip install --quiet --disable-pip-version-check \
            --editable ".${extra:+[$extra]}" || {
            say "pip could not install imgbuild"
            exit 3
        }
        cp pyproject.toml "$VENV/setup-plain.stamp" && cp pyproject.toml "$stamp"
    ) 9>>"$VENV/setup.lock" </dev/null >&2
}

ensure_dockerd() {
    [[ -z ${IMGBUILD_DOCKERD:-} ]] || return 0
    PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin command -v dockerd >/dev/null && return
    local packages=(docker.io ca-certificates iproute2)
    # Where the kernel has AppArmor, no container starts without its parser.
    if grep -qs Y /sys/module/apparmor/parameters/enabled; then packages+=(apparmor); fi
    ensure_packages "${packages[@]}"
}

ensure_engine() {
    # A named engine is never replaced: if it is down, imgbuild says so.
    [[ -z ${DOCKER_HOST:-} && ${DOCKER_CONTEXT:-default} == default ]] || return 0
    ensure_venv || return
    "$VENV/bin/python" -Im imgbuild.engine.listening 2>/dev/null && return
    local said status=0
    said=$("$VENV/bin/imgbuild" engine status 2>&1 </dev/null) || status=$?
    # Any other failure is a bad setting, which the command itself will report.
    ((status == 3)) || return 0
    grep -v '^  start Docker\|^  or run' <<<"$said" >&2
    if ! can_be_root; then
        say "  a private one needs root or sudo; otherwise start rootless Docker or Podman's socket"
        return 3
    fi
    ensure_dockerd && "$VENV/bin/imgbuild" engine up </dev/null >&2
}

# git for extensions, and mmdebstrap for the base where no registry answers. Many builds need neither, so
# this never fails: imgbuild names what is missing when it matters.
ensure_build_tools() {
    local missing=() refused=$VENV/setup.no-root
    command -v git >/dev/null || missing+=(git)
    command -v mmdebstrap >/dev/null || missing+=(mmdebstrap)
    [[ -e /usr/share/keyrings/debian-archive-keyring.gpg ]] || missing+=(debian-archive-keyring)
    if ((${#missing[@]})) && [[ ! -e $refused ]] && command -v apt-get >/dev/null; then
        if can_be_root; then
            ensure_packages "${missing[@]}" || true
        else
            say "without root, these stay missing, and some builds need them: ${missing[*]}"
            touch "$refused" # so that sudo does not ask on every run
        fi
    fi
}

# Self-contained programs that conda-forge has and Debian 12 lacks. They go in $VENV/bin.
ensure_programs() {
    local name
    for name; do
        [[ ! -x $VENV/bin/$name ]] || continue
        say "fetching $name from conda-forge"
        "$VENV/bin/python" - "$name" "$VENV/bin/$name" >&2 <<'PYTHON' || return 3
import sys
import tempfile
from pathlib import Path

from imgbuild.files import write_atomically
from imgbuild.lock import conda
from imgbuild.lock.mirrors import find_mirrors
from imgbuild.settings import load_settings

channel = conda.Conda(find_mirrors(load_settings()))
package = conda.locked(channel.newest(sys.argv[1]), "")
with tempfile.TemporaryDirectory() as folder:
    channel.unpack(package.file, package.sha256, Path(folder))
    write_atomically(Path(sys.argv[2]), Path(folder, "bin", package.name).read_bytes(), 0o755)
PYTHON
    done
}
