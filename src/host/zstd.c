#include "host/decoder_input.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

typedef struct {
    Decoder decoder;
    DecoderInput input;
    ZSTD_DStream *context;
    bool in_frame;
} Zstd;

static Status status_of(size_t result)
{
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return OK;
    case ZSTD_error_memory_allocation:
        return ERR_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge:
    case ZSTD_error_dictionary_wrong:
        return ERR_UNSUPPORTED;
    default:
        return ERR_MALFORMED;
    }
}

/* A call that fails does not say what it wrote before failing. So no call both takes input and
 * gives output, and damage costs no block before it. */
static size_t zstd_read(Decoder *decoder, char *buffer, size_t capacity, Status *status)
{
    Zstd *const zstd = (Zstd *)decoder;
    ZSTD_outBuffer out = {.size = capacity};
    out.dst = buffer;
    while (*status == OK) {
        if (zstd->in_frame) {
            const size_t left =
                ZSTD_decompressStream(zstd->context, &out, &(ZSTD_inBuffer){"", 0, 0});
            *status = status_of(left);
            zstd->in_frame = left != 0;
        }
        if (out.pos == capacity || *status != OK)
            break;
        if (!(zstd->in_frame ? input_fill(&zstd->input) : input_skip_padding(&zstd->input))) {
            *status = zstd->in_frame ? input_shortfall(&zstd->input) : zstd->input.stream.status;
            break;
        }
        ZSTD_inBuffer in = {zstd->input.rest.data, zstd->input.rest.size, 0};
        const size_t left =
            ZSTD_decompressStream(zstd->context, &(ZSTD_outBuffer){buffer, 0, 0}, &in);
        zstd->input.rest = slice_skip(zstd->input.rest, in.pos);
        *status = status_of(left);
        zstd->in_frame = left != 0;
    }
    return out.pos;
}

Decoder *zstd_decoder(Arena *arena, const Stream *input)
{
    Zstd *const zstd = ARENA_NEW(arena, Zstd, 1);
    if (!zstd || !input_begin(&zstd->input, arena, input))
        return NULL;
    const Arena memory = decoder_memory(arena);
    zstd->decoder.read = zstd_read;
    zstd->context = ZSTD_initStaticDStream(memory.next, arena_room(&memory));
    if (!zstd->context)
        return NULL;
    /* The arena is the limit on a window, in place of the library's own. */
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX_32);
    return &zstd->decoder;
}
