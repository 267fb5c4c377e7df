#include "artifacts/provenance.h"

void provenance_begin(Scan *scan)
{
    (void)scan;
}

/* No database is read yet, so nothing is known. */
Provenance provenance_of(const Scan *scan, Slice path, bool compare)
{
    (void)scan;
    (void)path;
    (void)compare;
    return (Provenance){0};
}

Slice provenance_name(ProvenanceState state)
{
    static const char *const names[] = {NULL, "unpackaged", "packaged", "unchanged", "modified"};
    return slice_of(names[state]);
}
