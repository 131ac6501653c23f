#!/usr/bin/env bash
# Installs what is missing for each named job: build, test, browser, cluster, lint.
# System packages come from apt. NVIDIA's own packages go into build/toolkit, where the build and
# the program look for them.
set -euo pipefail
cd "$(dirname "$0")/.."
toolkit=$PWD/build/toolkit

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; make sure that you have the likes of: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq || true # one dead source need not stop us
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Each call gets a folder of its own: pip will not add to a folder that exists.
fetch_wheels() {
    local staging=$toolkit/staging
    echo "Fetching $*"
    python3 -m pip --version &>/dev/null || apt_install python3-pip ca-certificates
    rm -rf "$staging"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
        --target "$staging" "$@" || return
    cp -alf "$staging/nvidia" "$toolkit/"
    rm -rf "$staging"
}

# Installed, its package would start a server. Newer releases have it in a package of its own.
unpack_promtool() (
    mkdir -p build/tools/staging
    cd build/tools/staging
    ! command -v promtool >/dev/null || exec ln -sf "$(command -v promtool)" ..
    echo "Fetching promtool"
    apt-cache show prometheus &>/dev/null || as_root apt-get update -qq || true
    apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus
    dpkg-deb --extract ./*.deb .
    mv usr/bin/promtool ..
    rm -r "$PWD"
)

has_gpu() {
    [[ -e /dev/nvidiactl ]] || grep -qsx 0x10de /sys/bus/pci/devices/*/vendor
}

# What CUDA 13 compiles needs driver 580 and a GPU of compute capability 7.5, or later.
driver_cuda_major() {
    local version oldest
    version=$(grep -Eso '[0-9]{3}\.[0-9]+' /proc/driver/nvidia/version | head -1) || version=999
    oldest=$(timeout 20 nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        grep -Ex '[0-9]+\.[0-9]' | sort -n | head -1) || oldest=9.9
    ((${version%%.*} >= 580 && ${oldest/./} >= 75)) && echo 13 || echo 12
}

# In the order in which the build looks.
has_usable_nvcc() {
    local nvcc
    for nvcc in "$toolkit"/nvidia/*/bin/nvcc "${CUDA_HOME:-}/bin/nvcc" "$(command -v nvcc)" \
        /usr/local/cuda/bin/nvcc; do
        [[ -x $nvcc && $("$nvcc" --version) =~ release\ ([0-9]+) ]] || continue
        ((BASH_REMATCH[1] <= $1))
        return
    done
    false
}

fetch_compiler() {
    if (($1 == 13)); then
        fetch_wheels nvidia-{cuda-nvcc,nvvm,cuda-crt,cuda-runtime,cuda-cccl}'==13.0.*'
        return
    fi
    # NVIDIA's wheels for CUDA 12 hold no nvcc.
    local conda
    for conda in micromamba mamba conda; do
        command -v $conda >/dev/null || continue
        $conda create --yes --quiet --prefix "$toolkit/nvidia/cu12" --override-channels \
            --channel conda-forge cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev
        return
    done
    false # the distribution's toolkit would bring driver libraries of its own
}

has_library() {
    local found
    found=$(PATH=$PATH:/sbin ldconfig -p)
    [[ $found == *"$1"* ]] || compgen -G "$toolkit/nvidia/*/lib/$1*" >/dev/null ||
        compgen -G "/usr/local/cuda*/lib64/$1*" >/dev/null
}

has_header() {
    compgen -G "$toolkit/nvidia/*/include/$1" >/dev/null ||
        [[ -e ${CUDA_HOME:-/usr/local/cuda}/include/$1 ]]
}

set_up_cuda() {
    local major cublas='nvidia-cublas==13.1.*'
    major=$(driver_cuda_major)
    if ! has_usable_nvcc "$major" && ! fetch_compiler "$major"; then
        echo "Cannot get a CUDA $major compiler. Install one or a conda client, or build" \
            "without GPU support: make CUDA=no" >&2
        exit 1
    fi
    has_gpu || return 0
    ((major == 13)) || cublas=nvidia-cublas-cu12
    # Without these, `check` still judges the GPUs, and lists what it could not run.
    has_library "libcublasLt.so.$major" || fetch_wheels "$cublas" || true
    has_library libcudnn.so.9 || fetch_wheels "nvidia-cudnn-cu$major==9.*" || true
}

for job; do
    case $job in
    build)
        apt_install gcc g++ libc6-dev cmake ninja-build libyaml-dev libjson-c-dev libpcre2-dev \
            libuv1-dev libhwloc-dev liburing-dev libopenblas0-pthread libxlsxwriter-dev
        [[ ${CUDA:-} == no ]] || set_up_cuda
        ;;
    test)
        apt_install libcmocka-dev bats jq procps unzip
        [[ -x build/tools/promtool ]] || unpack_promtool
        ;;
    browser)
        apt_install chromium
        ;;
    cluster)
        apt_install slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge iproute2 \
            openssh-server openssh-client openssl openmpi-bin mpich
        ;;
    mpi)
        apt_install openmpi-bin libopenmpi-dev mpich libmpich-dev
        ;;
    lint)
        apt_install clang-format clang-tidy shellcheck eslint node-typescript
        has_header nvml.h || fetch_wheels 'nvidia-nvml-dev==13.0.*'
        has_header cublasLt.h || fetch_wheels 'nvidia-cublas==13.1.*'
        has_header cudnn.h || fetch_wheels 'nvidia-cudnn-cu13==9.*'
        ;;
    *)
        echo "usage: $0 [build] [test] [browser] [cluster] [lint]" >&2
        exit 2
        ;;
    esac
done
