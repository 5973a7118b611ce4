#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void) { return puts(cudaGetErrorName(cudaSuccess)) < 0; }
