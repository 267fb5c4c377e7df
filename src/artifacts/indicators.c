#include "artifacts/indicators.h"

/* No list can be loaded yet. */
bool indicators_mark(const Scan *scan, const RecordType *type, void *record, Text *matched)
{
    (void)scan;
    (void)type;
    (void)record;
    (void)matched;
    return false;
}
