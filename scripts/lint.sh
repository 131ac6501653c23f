#!/usr/bin/env bash
# Format, static analysis, and what the executable may depend on. `make lint` builds first.
set -euo pipefail
cd "$(dirname "$0")/.."
shopt -s globstar nullglob

echo "clang-format"
clang-format --dry-run --Werror {src,modules,tests}/**/*.{c,h,cu,cuh}

echo "shellcheck"
shellcheck --external-sources .ci/run tests/doubles/bin/* {scripts,tests,bench}/**/*.{sh,bash,bats}

echo "eslint and tsc"
NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 src/report/page
tsc --noEmit --allowJs --checkJs --noImplicitAny --target es2020 src/report/page/*.js

echo "Our declarations against the vendors' headers"
includes=(-Isrc)
for folder in build/toolkit/nvidia/*/include "${CUDA_HOME:-/usr/local/cuda}/include"; do
    includes+=(-isystem "$folder")
done
cc -std=c11 -Wall -Werror -fsyntax-only "${includes[@]}" tests/vendor_api_check.c

echo "The executable needs only glibc"
if readelf --dynamic build/assay | grep NEEDED |
    grep -Ev '\[(libc|libm|libdl|libpthread|librt|ld-linux[-a-z0-9_]*)\.so'; then
    exit 1
fi

echo "clang-tidy"
clang-tidy --quiet tests/vendor_api_check.c -- "${includes[@]}" 2> >(grep -v 'generated\.$' >&2)
for folder in $(mpicc.openmpi --showme:incdirs); do includes+=(-isystem "$folder"); done
clang-tidy --quiet modules/*.c tests/mpi/*.c -- -D_GNU_SOURCE "${includes[@]}" 2> >(grep -v 'generated\.$' >&2)
printf '%s\n' src/**/*.c tests/{doubles,unit}/*.c |
    xargs -P "$(nproc)" -n 1 clang-tidy --quiet -p build 2> >(grep -v 'generated\.$' >&2)
