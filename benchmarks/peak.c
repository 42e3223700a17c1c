/* Prints how many 8-bit products a second an instruction set gives when it does nothing else. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#define TWELVE(step) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9) step(10) step(11) step(12) step(13)
#define VNNI(n) "vpdpbusd %zmm0, %zmm1, %zmm" #n "\n"
#define AVX2(n) "vpmaddubsw %ymm0, %ymm1, %ymm" #n "\n"

int main(int count, char **arguments) {
    const int is_avx2 = count > 1 && !strcmp(arguments[1], "avx2"), rounds = 10000000;
    const clock_t started = clock();
    if (is_avx2) for (int n = 0; n < rounds; n++) __asm__ volatile(TWELVE(AVX2));
    else for (int n = 0; n < rounds; n++) __asm__ volatile(TWELVE(VNNI));
    printf("%g\n", (is_avx2 ? 32. : 64.) * 12 * rounds * CLOCKS_PER_SEC / (clock() - started));
}
