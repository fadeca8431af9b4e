# shellcheck shell=bash
# The step of action.yml, for a release whose nvcc is a wheel and for one whose nvcc is conda-forge's.
on_path cmake ninja

# later_step: does to this shell what a runner does with the files that a step wrote.
later_step() {
  local line
  while IFS= read -r line; do export "${line?}"; done <"$GITHUB_ENV"
  while IFS= read -r line; do PATH=$line:$PATH; done <"$GITHUB_PATH"
}

for release in 13.0 12.9; do (
  step "cuda: $release"
  export RUNNER_TEMP=$WORK/runner-$release
  export GITHUB_ENV=$RUNNER_TEMP/env GITHUB_PATH=$RUNNER_TEMP/path GITHUB_OUTPUT=$RUNNER_TEMP/output
  mkdir "$RUNNER_TEMP"
  INPUT_CUDA=$release INPUT_CUDNN=true INPUT_REQUIRE=nvrtc INPUT_ARCH=80,90 "$SOURCES/../../../packaging/github-action"
  later_step
  nvcc --version | grep "release $release,"
  test -f "$CUDNN_ROOT/include/cudnn.h"
  test -f "$CUDA_HOME/include/nvrtc.h"
  grep -x "prefix=$RUNNER_TEMP/cuda" "$GITHUB_OUTPUT"
  cmake_project_starts
  grep '^CMAKE_CUDA_ARCHITECTURES:.*80.*90' "$WORK/build/CMakeCache.txt"
  rm -r "$WORK/build" "$RUNNER_TEMP"
) done
