#include "host/damage.h"

void damage_gap(Damage *damage, Status cause, const char *format, ...)
{
    if (++damage->count > DAMAGE_GAPS_MAX)
        return;
    TEXT_LOCAL(reason, 512);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&reason, format, arguments);
    va_end(arguments);
    sink_gap(damage->sink, damage->path, cause, "%.*s", SLICE_ARG(text_slice(&reason)));
}

void damage_end(const Damage *damage)
{
    if (damage->count > DAMAGE_GAPS_MAX)
        sink_gap(damage->sink, damage->path, ERR_MALFORMED, "%llu more places were not read",
                 (unsigned long long)(damage->count - DAMAGE_GAPS_MAX));
}
