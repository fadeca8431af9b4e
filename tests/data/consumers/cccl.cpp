#include <cub/version.cuh>
#include <cuda/std/type_traits>
#include <thrust/version.h>

static_assert(cuda::std::is_integral<decltype(THRUST_VERSION + CUB_VERSION)>::value, "");

int main() {}
