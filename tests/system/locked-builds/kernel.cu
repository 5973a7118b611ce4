#include <stdio.h>

__global__ void kernel() {}

int main() {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    printf("nvcc %d.%d headers %d.%d runtime %d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__,
           CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, runtime / 1000, runtime % 1000 / 10);
}
