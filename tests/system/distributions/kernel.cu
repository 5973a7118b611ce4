// What a real program includes. It runs its kernel where there is a GPU, and checks the host's values everywhere.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

#include <cmath>
#include <cstdio>
#include <string>

__host__ __device__ double sum(double x) {
    const float y = static_cast<float>(x);
    return sinpi(x / 8) + cospi(x / 4) + rsqrt(x) + sinpif(y / 8) + cospif(y / 4) + rsqrtf(y);
}
__global__ void on_device(double* value) { *value = sum(*value); }

int main(int argc, char**) {
    const thrust::host_vector<double> ones(4, argc);
    const double four = thrust::reduce(ones.begin(), ones.end());
    std::string result = std::fabs(sum(four) - 1) < 1e-6 ? "host right" : "host wrong";
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0) {
        thrust::device_vector<double> value(1, four);
        on_device<<<1, 1>>>(thrust::raw_pointer_cast(value.data()));
        result += std::fabs(value[0] - 1) < 1e-6 ? ", device right" : ", device wrong";
    }
    std::printf("%s, GCC %d\n", result.c_str(), __GNUC__);
}
