#!/usr/bin/env bash
# Installs the wheel's `serve` extra in an empty environment, and runs every service there, offline.
# It fills the usual model cache, so that on a new machine the other tests need not.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

fail() {
  echo "$0: $1" >&2
  exit 1
}

"${PYTHON:-python3}" -m venv env
env/bin/pip wheel --quiet --no-deps "$checkout"
env/bin/pip install --quiet --no-compile "$(echo fairverse-*.whl)[serve]"
site=$(echo env/lib/python*/site-packages)
[ ! -e "$site/torch" ] || fail "the serve extra brings PyTorch"
[ -f "$site/fairverse_gateway/web/index.html" ] || fail "the wheel lacks the composer"
# The limit is 800 MB, less room for the bytecode that is not compiled here.
megabytes=$(du -sm env | cut -f1)
echo "the environment takes $megabytes MB"
[ "$megabytes" -lt 700 ] || fail "that is too much"

env/bin/fairverse prefetch

# With no base model on disk, and no way to get one.
export HF_HUB_CACHE=$work/no-models HF_HUB_OFFLINE=1
env/bin/fairverse suggest "The cruel men" --mode lazy | tee suggested
[ "$(grep -c "in the style of" suggested)" = 10 ] || fail "suggest did not give ten lines"
env/bin/fairverse write "The last train leaves the station in the rain" -k 1 | tee written
grep -q "in the style of" written || fail "write gave no line"
