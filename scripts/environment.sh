# Sourced by the other scripts. `set_up parse` or `set_up complete [EXTRA...]` installs this
# checkout with the versions in constraints.txt into $environment, unless it is there already, and
# puts it on PATH. An environment keeps what it has: a complete one stays complete.
# It reads no standard input and writes no standard output.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment=$root/.venv-robertnlp
version=$(<"$root/.python-version")
# Installing compiles nothing, which saves minutes. So Python must keep what it compiles on import.
unset PYTHONDONTWRITEBYTECODE

find_python() {
    local candidate check='import sys; sys.exit(sys.argv[1] != "%d.%d" % sys.version_info[:2])'
    for candidate in ${PYTHON:+"$PYTHON"} "python$version" python3 python; do
        if "$candidate" -c "$check" "$version" 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Python $version is needed. Install it, or name it in PYTHON." >&2
    return 1
}

is_installed() {
    local part
    [[ -x $environment/bin/python && $(cat "$stamp" 2>/dev/null) == "$wanted" ]] || return
    for part in "$@"; do
        grep -qxF -- "$part" "$parts" 2>/dev/null || return
    done
}

install_checkout() {
    local extras kept only=true
    # An environment that has AllenNLP is complete, whichever release made it.
    compgen -G "$environment/lib/*/site-packages/allennlp" >/dev/null && set -- "$@" complete
    kept=$(cat "$parts" 2>/dev/null || true)
    if ! [[ -d $environment/lib/python$version ]] || ! "$environment/bin/python" -m pip --version; then
        "$python" -m venv --clear "$environment" || return
    fi
    printf '%s\n' $kept parse "$@" | sort -u >"$parts.new"
    grep -qx complete "$parts.new" && only=false
    extras=$(grep -vxE 'parse|complete' "$parts.new" | paste -sd, -)
    "$environment/bin/python" -m pip install --no-compile --constraint constraints.txt \
        --config-settings "parse-only=$only" --editable ".${extras:+[$extras]}" || return
    mv "$parts.new" "$parts"
}

set_up() {
    local stamp=$environment/installed parts=$environment/installed-parts wanted python
    wanted="$root $version $(cd "$root" && cat setup.cfg constraints.txt requirements/*.txt build_support/*.py | cksum)"
    if ! is_installed "$@"; then
        python=$(find_python) || exit
        (
            # Both ends of a pipeline may get here at once. The lock lasts while 9 is open.
            "$python" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
            is_installed "$@" && exit
            echo "Installing into $environment. This is needed only once."
            if ! (cd "$root" && install_checkout "$@") >"$environment.log" 2>&1; then
                tail -n 20 "$environment.log"
                echo "The installation failed. The whole log is $environment.log."
                exit 1
            fi
            echo "$wanted" >"$stamp"
        ) 9>"$environment.lock" </dev/null >&2 || exit
    fi
    export PATH=$environment/bin:$PATH
}
