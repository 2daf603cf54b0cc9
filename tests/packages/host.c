/* Calls kernels.rs, linked as a shared or a static library, and prints which kind of target ran. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t sad(const uint8_t *a, const uint8_t *b, size_t len);
int runs_scalar(void);

int main(void) {
    /* The target was chosen at load time, so this must change nothing. */
    unsetenv("VDSL_TARGET");

    uint8_t a[1001], b[1001];
    uint32_t expected = 0;
    for (size_t i = 0; i < sizeof a; i++) {
        a[i] = i * 7;
        b[i] = i * i;
        expected += abs(a[i] - b[i]);
    }
    puts(sad(a, b, sizeof a) != expected ? "wrong" : runs_scalar() ? "scalar" : "simd");
}
