#include "artifacts/indicators.h"
#include "base/path.h"
#include "formats/indicator.h"
#include "fuzz.h"

void fuzz_indicator(Slice input)
{
    Indicator indicator;
    const bool is_one = indicator_parse(input, &indicator);
    MUST(is_one == (indicator.kind != INDICATOR_NONE));
    if (is_one)
        READABLE(indicator.key);
}

void fuzz_indicator_list(Slice input)
{
    TEXT_LOCAL(error, 2 * PATH_BYTES_MAX);
    Scan scan = scratch_scan();
    scan.indicators =
        indicators_load(&scan.arena, scratch_write("/list", input), scan.sink, &error);
    MUST(!scan.indicators == (error.size > 0));
    indicators_mark_text(&scan, input, &(Hints){0});
}
