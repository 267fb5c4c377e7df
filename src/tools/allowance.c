#include "tools/allowance.h"

#include "host/clock.h"

/* A step's least share outlasts a wait for the processor. */
enum { STEP_MILLIS_MIN = 20, HALVINGS_MAX = 4 };

void allowance_excuse(Allowance *allowance, int64_t waiting_since)
{
    allowance->waited += clock_millis() - waiting_since;
}

static bool beat(Pulse *pulse)
{
    Allowance *const allowance = (Allowance *)pulse;
    const int64_t now = clock_millis();
    allowance->ran_out |= now - allowance->waited > allowance->shares[allowance->depth].end;
    allowance->was_cut |= allowance->ran_out;
    if (allowance->ran_out || !allowance->outer)
        return !allowance->ran_out;
    const bool goes_on = allowance->outer->beat(allowance->outer);
    allowance_excuse(allowance, now);
    return goes_on;
}

/* A step may take three quarters of what is left around it, and half as much for each neighbour
 * that was cut: so several floods together still leave some. */
static void begin_step(Pulse *pulse)
{
    Allowance *const allowance = (Allowance *)pulse;
    if (++allowance->depth == STEP_DEPTH_MAX)
        __builtin_trap(); /* Nothing recurses, so no input can do this. */
    Share *const around = &allowance->shares[allowance->depth - 1];
    const int64_t now = clock_millis() - allowance->waited;
    const int64_t left = around->end - now;
    around[1] = (Share){around->end, 0};
    if (left > STEP_MILLIS_MIN)
        around[1].end =
            now + STEP_MILLIS_MIN + ((left - STEP_MILLIS_MIN) * 3 >> (2 + around->cuts));
}

static bool end_step(Pulse *pulse)
{
    Allowance *const allowance = (Allowance *)pulse;
    Share *const around = &allowance->shares[--allowance->depth];
    if (!allowance->ran_out)
        return false;
    around->cuts += around->cuts < HALVINGS_MAX;
    allowance->ran_out = clock_millis() - allowance->waited > around->end;
    return true;
}

void allowance_begin(Allowance *allowance, Host *host, int64_t seconds, size_t parts)
{
    /* A tenth is kept for starting and for writing the answer. */
    const int64_t millis = seconds * 900;
    *allowance = (Allowance){.pulse = {beat, begin_step, end_step},
                             .outer = host_pulse(host),
                             .host = host,
                             .end = clock_millis() + millis,
                             .floor = millis / 3 / (int64_t)parts,
                             .parts_left = parts};
    allowance->shares[0].end = allowance->end;
    host_set_pulse(host, &allowance->pulse);
}

void allowance_end(Allowance *allowance)
{
    host_set_pulse(allowance->host, allowance->outer);
}

/* Each part is sure of its floor, and may take half of what nobody is sure of. */
void allowance_next_part(Allowance *allowance)
{
    const int64_t now = clock_millis() - allowance->waited;
    const int64_t spare = allowance->end - now - allowance->floor * (int64_t)allowance->parts_left;
    allowance->shares[0] = (Share){now + allowance->floor + (spare > 0 ? spare / 2 : 0), 0};
    allowance->parts_left -= allowance->parts_left > 0;
    allowance->ran_out = allowance->was_cut = false;
}
