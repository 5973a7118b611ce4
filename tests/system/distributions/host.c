/* For gcc and clang, as C and as C++, with the toolkit's headers on the path: glibc's functions are still there. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <math.h>

int main(int argc, char** argv) {
    (void)argv;
#if __GLIBC_MINOR__ >= 41
    if (cospi(argc) > -0.5) return 1;
#endif
    return sqrt(argc) < 0.5;
}
