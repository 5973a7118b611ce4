#include <cstdio>
#include <cuda_fp16.h>
__global__ void twice(float* value) { *value *= 2; }
int main(int argc, char**) {
    if (argc > 1) twice<<<1, 1>>>(nullptr);
    std::printf("runtime %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}
