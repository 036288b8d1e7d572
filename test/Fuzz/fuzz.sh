#!/bin/sh
# fuzz.sh BUILD module|tensors|json [flag of libFuzzer]...
#
# Fuzzes one reader, starting from a few good files. An input that fails is saved
# in the current folder.
set -eu

build=$1
target=$2
shift 2
tests=$(dirname "$0")/..
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
case $target in
  module)
    cp "$tests"/Compat/Inputs/version-*.tuff "$corpus"
    for source in Fuzz/seed Tools/Inputs/add; do
      "$build/bin/tuff-compile" "$tests/$source.mlir" --target=portable \
        -o "$corpus/$(basename "$source").tuff"
    done
    ;;
  tensors) "${PYTHON:-python3}" "$tests/Fuzz/make_tensors.py" "$corpus" ;;
  json) cp "$tests"/Compat/Inputs/tuning-*.json "$tests"/Inputs/*.json "$corpus" ;;
esac
# LLVM's archives are not instrumented, so they do not keep up the marks that its
# headers put on pools and containers.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0
"$build/bin/tuff-fuzz-$target" -timeout=10 "$@" "$corpus"
