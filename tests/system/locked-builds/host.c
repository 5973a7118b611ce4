#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    printf("headers %d.%d runtime %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, runtime / 1000,
           runtime % 1000 / 10);
}
