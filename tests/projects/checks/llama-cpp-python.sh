# llama-cpp-python 0.3.38 | configures and compiles a CUDA source inside pip's isolated build
step 'configure or compile'
# The whole build takes hours, so it gets a process group of its own, to be stopped at the first CUDA object.
set -m
CMAKE_ARGS=-DGGML_CUDA=on pip wheel --verbose --no-cache-dir --no-deps --no-binary llama-cpp-python llama-cpp-python==0.3.38 &
build=$!
trap 'kill -- "-$build"; wait' EXIT
set +x
# Ninja logs a command only once it has succeeded.
until grep -s '\.cu\.o' "$TMPDIR"/*/build/.ninja_log; do
  kill -0 "$build"
  sleep 2
done
