#!/bin/sh
# Installs one extra of the checkout at /src into /opt/fairverse, with the bundle at /src/$BUNDLE.
#   install.sh EXTRA [gpu]
set -eu
extra=$1
python3 -m venv /opt/fairverse
pip install --no-cache-dir "/src[$extra,tracing${2:+,gpu}]"

# The package holds the starter bundle; a bundle of your own takes its place.
bundle=$(python -c 'from fairverse.serving.settings import STARTER; print(STARTER)')
rm -r "$bundle"
if [ "$extra" != operate ]; then
  cp -r "/src/$BUNDLE" "$bundle"
fi

case $extra in
  sentiment | styletransfer | retrieval | generator)
    # So that a pod needs no network and writes nothing.
    HF_HOME=/tmp/hub fairverse prefetch --service "$extra"
    rm -rf /tmp/hub
    # PyTorch at most converts the models, unless they run on a GPU or are the paper profile's.
    # The generator never needs it.
    if [ "$extra" = generator ] || { [ -z "${2:-}" ] && ! grep -q '"profile": "paper"' "$bundle/manifest.json"; }; then
      pip freeze | grep -iE '^(torch|triton|transformers|peft|accelerate|nvidia|cuda)' | cut -d= -f1 | xargs pip uninstall --yes
    fi
    ;;
esac
mkdir -p "$FAIRVERSE_CACHE_DIR"
chmod -R a+rX /opt/fairverse
