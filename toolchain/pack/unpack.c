/* The entry point. It unpacks the data that pack.sh compressed, and then starts the C library.
 * Nothing is relocated yet, and its only constants are its own, which image.ld keeps with the code.
 */
#include "unzstd.h"

/* musl's few instructions that call START_c with the stack and the dynamic section. */
#define START "unpack_start"
#if defined __x86_64__
#include <arch/x86_64/crt_arch.h>
#elif defined __i386__
#include <arch/i386/crt_arch.h>
#elif defined __aarch64__
#include <arch/aarch64/crt_arch.h>
#else
#include <arch/arm/crt_arch.h>
#endif

#pragma GCC visibility push(hidden)
extern uint8_t packed_start[], rodata_start[], data_start[];
void start_libc(size_t *stack, size_t *dynamic) __asm__("_start_c");
void unpack_start_c(size_t *stack, size_t *dynamic);

void unpack_start_c(size_t *stack, size_t *dynamic)
{
    /* In coldread.debug the data is plain, and .packed holds zeros. */
    if (packed_start[0])
        unzstd(unzstd(packed_start, rodata_start), data_start);
    start_libc(stack, dynamic);
}
