/* Hands each input to the parser that its first byte chooses. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

typedef struct {
    const char *target, *name;
    void (*run)(Slice input);
    enum { WHOLE, EACH_LINE } unit;
} Parser;

#define PARSER_ROW(target, parser, unit) {#target, #parser, fuzz_##parser, unit},
static const Parser parsers[] = {PARSERS(PARSER_ROW)};

static const Parser *chosen[COUNT_OF(parsers)];
static size_t chosen_count;

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libFuzzer's. */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    const char *const target = getenv("FUZZ_TARGET");
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        if (!target)
            printf("%s %s\n", parsers[i].target, parsers[i].name);
        else if (strcmp(target, parsers[i].target) == 0)
            chosen[chosen_count++] = &parsers[i];
    }
    if (!target)
        exit(0);
    if (!chosen_count) {
        (void)fprintf(stderr, "there is no target '%s'\n", target);
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || data[0] >= chosen_count)
        return 0;
    const Parser *const parser = chosen[data[0]];
    Slice rest = {(const char *)data + 1, size - 1};
    if (parser->unit == WHOLE)
        parser->run(exact(rest));
    for (Slice line; parser->unit == EACH_LINE && (line = take_line(&rest)).data;)
        parser->run(line);
    release_blocks();
    return 0;
}
