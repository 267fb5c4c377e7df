#pragma once

#include "output/printer.h"

/* A field as one cell, without a separator. Nothing if it is unknown. */
void csv_write_cell(Printer *printer, const RecordType *type, const Field *field,
                    const void *record);

/* With --with-host, a comma and the host's name. */
void csv_write_host(Printer *printer);
