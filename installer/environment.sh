# Sourced by ./run and ./check: creates the build environment if need be and puts it on PATH.
# Environments live outside the checkout, because conda's compilers fail in a path with a space.

feldspar_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
feldspar_cache=${FELDSPAR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/feldspar}

download_micromamba() {
  local release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0
  local sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
  local program=$feldspar_cache/micromamba
  if [ ! -x "$program" ]; then
    echo "Downloading micromamba" >&2
    curl --fail --location --silent --show-error --output "$program.part" \
      "$release/micromamba-linux-64" || return
    if ! echo "$sha256  $program.part" | sha256sum --check --status; then
      echo "The micromamba download has the wrong checksum. Try again, or put micromamba," \
        "mamba or conda on PATH." >&2
      return 1
    fi
    chmod +x "$program.part" && mv "$program.part" "$program"
  fi
  echo "$program"
}

package_manager() {
  type -P micromamba || type -P mamba || type -P conda || download_micromamba
}

# ensure_environment FILE [PACKAGE...] prints the prefix of the environment that FILE describes.
# Each PACKAGE is added without its dependencies.
ensure_environment() {
  local file=$1 prefix manager
  shift
  prefix=$feldspar_cache/env-$({ cat "$file"; echo "$@"; } | sha256sum | cut -c1-12)
  mkdir -p "$feldspar_cache"
  (
    flock 9
    [ -e "$prefix/.complete" ] && exit
    manager=$(package_manager) || exit
    echo "Installing the packages of $file into $prefix (once; a few minutes)"
    rm -rf "$prefix"
    "$manager" env create --yes --quiet --prefix "$prefix" --file "$file" || exit
    if [ $# -gt 0 ]; then
      "$manager" install --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge --no-deps "$@" || exit
    fi
    touch "$prefix/.complete"
  ) >&2 9>"$prefix.lock" || return
  realpath "$prefix"
}

# Only NVML's header is needed, and it is not packaged for CUDA 13.0.
FELDSPAR_ENV=$(ensure_environment "$feldspar_root/environment.yml" cuda-nvml-dev=13.1) || return
export FELDSPAR_ENV
export PATH=$FELDSPAR_ENV/bin:$PATH
export CCACHE_DIR=$feldspar_cache/ccache CCACHE_BASEDIR=$feldspar_root CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros  # Or it would not cache precompiled headers.
# Another toolchain's settings would mix its libraries with the environment's.
unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBRARY_PATH CUDA_HOME CUDA_PATH

# build_preset PRESET FOLDER [TARGET...] configures if the checkout or environment is new, then builds.
build_preset() {
  local preset=$1 folder=$feldspar_root/$2
  shift 2
  local wanted="$FELDSPAR_ENV $feldspar_root"
  if [ "$preset" = release-cuda12 ]; then
    FELDSPAR_CUDA12_ENV=$(ensure_environment "$feldspar_root/installer/cuda-12.yml") || return
    export FELDSPAR_CUDA12_ENV
    wanted+=" $FELDSPAR_CUDA12_ENV"
  fi
  if [ "$(cat "$folder/.configured" 2>/dev/null)" != "$wanted" ]; then
    cmake -S "$feldspar_root" --preset "$preset" --fresh --log-level=WARNING || return
    echo "$wanted" >"$folder/.configured"
  fi
  cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}"
}
