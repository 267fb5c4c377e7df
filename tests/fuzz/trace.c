#include "fuzz.h"
#include "lab/strace.h"

void fuzz_strace(Slice input)
{
    const StraceLine line = strace_parse(input);
    WITHIN(input, line.name, line.arguments, line.result, strace_error(line.result));

    const Slice arguments = line.kind == STRACE_UNKNOWN ? input : exact(line.arguments);
    Text bytes = room(arguments.size);
    for (Slice rest = arguments; strace_take_string(&rest, &bytes);)
        WITHIN(arguments, rest);
    for (size_t i = 0; i < 4; i++) {
        const Slice argument = strace_argument(arguments, i);
        WITHIN(arguments, argument);
        MUST(!bytes.overflow);
        text_clear(&bytes);
        strace_descriptor(exact(argument), &bytes);
    }
    Slice address;
    int port = 0;
    if (strace_address(arguments, &address, &port)) {
        WITHIN(arguments, address);
        MUST(port >= 0 && port <= UINT16_MAX);
    }
}
