/* One flat JSON object a line. */
#include "output/escape.h"
#include "output/printer.h"

static void write_strings(Printer *printer, Slices list)
{
    for (size_t i = 0; i < list.count; i++) {
        if (i)
            writer_byte(printer->writer, ',');
        write_json_string(printer->writer, printer_text(printer, list.items[i]));
    }
}

static void write_list(Printer *printer, const RecordType *type, const Field *field,
                       const void *record)
{
    Writer *const writer = printer->writer;
    writer_byte(writer, '[');
    if (field->kind == KIND_Slices) {
        write_strings(printer, FIELD_VALUE(Slices, field, record));
    } else {
        /* Numbers and hint ids need no escaping. */
        const bool quoted = field->kind == KIND_Hints;
        const Slice items =
            printer_value(printer, type, field, record, quoted ? S("\",\"") : S(","));
        const Slice quote = quoted && items.size ? S("\"") : S("");
        writer_put(writer, quote);
        writer_put(writer, items);
        writer_put(writer, quote);
    }
    writer_byte(writer, ']');
}

static void put_object(Printer *printer, const RecordType *type, const void *record)
{
    Writer *const writer = printer->writer;
    writer_put(writer, S("{\"type\":"));
    write_json_string(writer, slice_of(type->name));
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        writer_put(writer, S(",\""));
        writer_put(writer, slice_of(field->name));
        writer_put(writer, S("\":"));
        if (!field_is_known(field, record))
            writer_put(writer, S("null"));
        else if (kind_is_list(field->kind))
            write_list(printer, type, field, record);
        else if (kind_is_text(field->kind) || field->kind == KIND_Time)
            write_json_string(writer, printer_value(printer, type, field, record, NO_SLICE));
        else
            writer_put(writer, printer_value(printer, type, field, record, NO_SLICE));
    }
    writer_put(writer, S("}\n"));
}

const Layout jsonl_layout = {.put = put_object};
