/* The responder's list of indicators (--ioc), against any record. */
#pragma once

#include "host/scan.h"

/* Adds ioc_match to the record's hints if one of its fields matches, or a file that it names has a
 * listed digest. Says whether; `matched`, unless NULL, is given the indicator. Without a list it
 * costs nothing. */
bool indicators_mark(const Scan *scan, const RecordType *type, void *record, Text *matched);
