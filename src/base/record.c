#include "base/record.h"

#include "base/sort.h"

Number number_parse(Slice s, unsigned base)
{
    Number parsed = {0};
    parsed.known = slice_to_int(s, base, &parsed.value);
    return parsed;
}

const Field *record_field(const RecordType *type, Slice name)
{
    for (size_t i = 0; i < type->field_count; i++) {
        const char *const own = type->fields[i].name;
        if (name.size && own[0] == name.data[0] && slice_equal(slice_of(own), name))
            return &type->fields[i];
    }
    return NULL;
}

bool field_is_known(const Field *field, const void *record)
{
    switch (field->kind) {
    case KIND_Slice:
    case KIND_Argv:
        return FIELD_VALUE(Slice, field, record).data != NULL;
    case KIND_Number:
    case KIND_Bytes:
    case KIND_Hundredths:
        return FIELD_VALUE(Number, field, record).known;
    case KIND_Flag:
        return FIELD_VALUE(Flag, field, record) != FLAG_UNKNOWN;
    case KIND_Time:
        return FIELD_VALUE(Time, field, record).known;
    case KIND_Slices:
        return FIELD_VALUE(Slices, field, record).items != NULL;
    case KIND_Numbers:
        return FIELD_VALUE(Numbers, field, record).items != NULL;
    case KIND_Hints:
        break;
    }
    return true;
}

int field_compare(const Field *field, const void *a, const void *b)
{
    const bool a_known = field_is_known(field, a);
    const bool b_known = field_is_known(field, b);
    if (!a_known || !b_known)
        return a_known - b_known;
    switch (field->kind) {
    case KIND_Slice:
    case KIND_Argv:
        return slice_compare(FIELD_VALUE(Slice, field, a), FIELD_VALUE(Slice, field, b));
    case KIND_Number:
    case KIND_Bytes:
    case KIND_Hundredths:
        return COMPARE_NUMBERS(FIELD_VALUE(Number, field, a).value,
                               FIELD_VALUE(Number, field, b).value);
    case KIND_Time:
        return COMPARE_NUMBERS(FIELD_VALUE(Time, field, a).micros,
                               FIELD_VALUE(Time, field, b).micros);
    default:
        return 0;
    }
}

static void *copy_array(Arena *arena, const void *items, size_t count, size_t size)
{
    void *const copy = arena_zeroed(arena, count, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool keep_value(Arena *arena, Kind kind, void *value)
{
    if (kind_is_text(kind))
        return arena_keep(arena, value);
    if (kind == KIND_Numbers) {
        Numbers *const list = value;
        list->items = copy_array(arena, list->items, list->count, sizeof *list->items);
        return list->items != NULL;
    }
    if (kind == KIND_Slices) {
        Slices *const list = value;
        Slice *const items = copy_array(arena, list->items, list->count, sizeof *items);
        for (size_t i = 0; items && i < list->count; i++) {
            if (!arena_keep(arena, &items[i]))
                return false;
        }
        list->items = items;
        return items != NULL;
    }
    return true;
}

void *record_copy(Arena *arena, const RecordType *type, const void *record)
{
    Arena grown = *arena;
    char *const copy = copy_array(&grown, record, 1, type->size);
    if (!copy)
        return NULL;
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *const field = &type->fields[i];
        if (field_is_known(field, copy) && !keep_value(&grown, field->kind, copy + field->offset))
            return NULL;
    }
    *arena = grown;
    return copy;
}
