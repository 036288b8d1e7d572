#!/bin/sh
# fuzz.sh BUILD [flag of libFuzzer]...
#
# Fuzzes the module reader, starting from a few compiled programs. An input that
# fails is saved in the current folder.
set -eu

build=$1
shift
tests=$(dirname "$0")/..
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
cp "$tests"/Compat/Inputs/*.tuff "$corpus"
for source in Embedding/fuzz-seed Tools/Inputs/add; do
  "$build/bin/tuff-compile" "$tests/$source.mlir" --target=portable \
    -o "$corpus/$(basename "$source").tuff"
done
"$build/bin/tuff-fuzz-module" -timeout=10 "$@" "$corpus"
