#include "tools/allowance.h"

#include "host/clock.h"

void allowance_excuse(Allowance *allowance, int64_t waiting_since)
{
    const int64_t waited = clock_millis() - waiting_since;
    allowance->end += waited;
    allowance->part_end += waited;
    allowance->step_end += waited;
}

static bool beat(Pulse *pulse)
{
    Allowance *const allowance = (Allowance *)pulse;
    const int64_t now = clock_millis();
    allowance->ran_out |= now > allowance->step_end;
    allowance->was_cut |= allowance->ran_out;
    if (allowance->ran_out || !allowance->outer)
        return !allowance->ran_out;
    const bool goes_on = allowance->outer->beat(allowance->outer);
    allowance_excuse(allowance, now);
    return goes_on;
}

/* A step may take three quarters of what its part has left. */
static void next_step(Pulse *pulse)
{
    Allowance *const allowance = (Allowance *)pulse;
    const int64_t left = allowance->part_end - clock_millis();
    allowance->step_end = allowance->part_end - left / 4;
    allowance->ran_out &= left <= 0;
}

void allowance_begin(Allowance *allowance, Host *host, int64_t seconds, size_t parts)
{
    /* A tenth is kept for starting and for writing the answer. */
    const int64_t millis = seconds * 900;
    *allowance = (Allowance){.pulse = {beat, next_step},
                             .outer = host_pulse(host),
                             .host = host,
                             .end = clock_millis() + millis,
                             .floor = millis / 3 / (int64_t)parts,
                             .parts_left = parts};
    allowance->step_end = allowance->part_end = allowance->end;
    host_set_pulse(host, &allowance->pulse);
}

void allowance_end(Allowance *allowance)
{
    host_set_pulse(allowance->host, allowance->outer);
}

/* Each part is sure of its floor, and may take half of what nobody is sure of. */
void allowance_next_part(Allowance *allowance)
{
    const int64_t now = clock_millis();
    const int64_t spare = allowance->end - now - allowance->floor * (int64_t)allowance->parts_left;
    allowance->part_end = now + allowance->floor + (spare > 0 ? spare / 2 : 0);
    allowance->step_end = allowance->part_end;
    allowance->parts_left -= allowance->parts_left > 0;
    allowance->ran_out = allowance->was_cut = false;
}
