#!/usr/bin/env bash
# Installs coref-beam into .venv/ on first use, then runs:
#   ./run_local.sh                 the whole job on the bundled sample, then a paragraph of text
#   ./run_local.sh test [ARGS]     the tests
#   ./run_local.sh SUBCOMMAND ...  any `coref` subcommand
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv="$root/.venv"

find_python() {
  for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
    if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  echo "error: coref-beam needs Python 3.11 to 3.14; set PYTHON to choose one" >&2
  exit 1
}

# Installs once for each state of the dependency files.
install() {
  local extras=$1 stamp="$venv/installed-${1:-base}" wanted python
  wanted="$root $(cat "$root"/{pyproject.toml,setup.py,constraints.txt} | cksum)"
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  echo "Installing coref-beam${extras:+[$extras]} into $venv (log: install.log there)" >&2
  if [ ! -x "$venv/bin/pip" ]; then
    python=$(find_python)
    "$python" -m venv "$venv"
  fi
  (cd "$root" && "$venv/bin/python" -m pip install --disable-pip-version-check \
    --constraint constraints.txt --editable ".${extras:+[$extras]}") >"$venv/install.log" 2>&1 ||
    { tail -n 30 "$venv/install.log" >&2; exit 1; }
  # An editable install is not compiled, and PYTHONDONTWRITEBYTECODE would keep it so.
  "$venv/bin/python" -m compileall -q "$root"/{schemas,coref_lib,pipelines}
  echo "$wanted" >"$stamp"
}

case "${1:-}" in
  "")
    install ""
    "$venv/bin/coref" run --out "$root/out/sample" --overwrite
    printf '\nThe bundled parser and model, which need no training, on plain text:\n\n'
    exec "$venv/bin/coref" predict "$root/configs/sample/paragraph.txt" --show
    ;;
  test)
    install test
    cd "$root"
    # In file order, the tests that wait for a cluster start early and overlap with the rest.
    exec "$venv/bin/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
      --no-loadscope-reorder "${@:2}"
    ;;
  *)
    install ""
    exec "$venv/bin/coref" "$@"
    ;;
esac
