#include <cuda.h>
#include <stdio.h>
int main(void) { return puts(cuInit(0) == CUDA_ERROR_STUB_LIBRARY ? "stub" : "driver") < 0; }
