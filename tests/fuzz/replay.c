/* Runs a target on the files that are named, with no libFuzzer. Prints each name before its run. */
#include <stdio.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t bytes[MIB];
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        MUST(fflush(stdout) == 0);
        FILE *const file = fopen(argv[i], "rb");
        MUST(file);
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        MUST(feof(file) && fclose(file) == 0);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
