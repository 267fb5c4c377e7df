#include "mcp/reply.h"

#include "base/version.h"

void put_string_part(Writer *writer, Slice safe)
{
    for (size_t i = 0; i < safe.size; i++) {
        const char c = safe.data[i];
        if (c == '"' || c == '\\' || c == '\n')
            writer_byte(writer, '\\');
        writer_byte(writer, (char)(c == '\n' ? 'n' : c));
    }
}

Writer *message_begin(Outbox *outbox)
{
    if (outbox->in_batch)
        writer_byte(outbox->writer, outbox->batched++ ? ',' : '[');
    PUT(outbox->writer, "{\"jsonrpc\":\"2.0\",");
    return outbox->writer;
}

static void end_line(Writer *writer)
{
    writer_byte(writer, '\n');
    writer_flush(writer);
}

void message_end(Outbox *outbox)
{
    writer_byte(outbox->writer, '}');
    if (!outbox->in_batch)
        end_line(outbox->writer);
}

void batch_end(Outbox *outbox)
{
    if (outbox->batched) {
        writer_byte(outbox->writer, ']');
        end_line(outbox->writer);
    }
    *outbox = (Outbox){.writer = outbox->writer};
}

static Writer *reply_begin(Outbox *outbox, const Caller *caller)
{
    Writer *const writer = message_begin(outbox);
    if (caller->id.size)
        writer_format(writer, "\"id\":%.*s,", SLICE_ARG(id_slice(&caller->id)));
    else if (caller->revision < REVISION_2025_11_25)
        PUT(writer, "\"id\":null,");
    return writer;
}

void put_server_info(Writer *writer)
{
    PUT(writer, "{\"name\":\"coldread\",\"version\":\"" COLDREAD_VERSION "\"}");
}

Writer *result_begin(Outbox *outbox, const Caller *caller, const char *type)
{
    Writer *const writer = reply_begin(outbox, caller);
    PUT(writer, "\"result\":{");
    if (caller->revision == REVISION_STATELESS) {
        writer_format(writer, "\"resultType\":\"%s\",", type);
        PUT(writer, "\"_meta\":{\"io.modelcontextprotocol/serverInfo\":");
        put_server_info(writer);
        PUT(writer, "},");
    }
    return writer;
}

void result_end(Outbox *outbox)
{
    writer_byte(outbox->writer, '}');
    message_end(outbox);
}

void reply_error(Outbox *outbox, const Caller *caller, RpcError code, const char *message,
                 Slice data)
{
    Writer *const writer = reply_begin(outbox, caller);
    writer_format(writer, "\"error\":{\"code\":%d,\"message\":\"", (int)code);
    put_string_part(writer, slice_of(message));
    writer_put(writer, data.data ? S("\",\"data\":") : S("\""));
    writer_put(writer, data);
    writer_byte(writer, '}');
    message_end(outbox);
}
