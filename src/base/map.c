#include "base/map.h"

#include "base/quick.h"

static uint64_t seed[2];

void map_seed(const uint8_t random[16])
{
    memcpy(seed, random, sizeof seed);
}

ALWAYS_INLINE uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

/* One loop takes each word, then the rest with the size, and then makes the final rounds. So the
 * round stands here once, and its state stays in registers. */
static uint64_t siphash(const uint64_t secret[2], Slice bytes, int rounds, int final_rounds)
{
    uint64_t v0 = secret[0] ^ 0x736f6d6570736575;
    uint64_t v1 = secret[1] ^ 0x646f72616e646f6d;
    uint64_t v2 = secret[0] ^ 0x6c7967656e657261;
    uint64_t v3 = secret[1] ^ 0x7465646279746573;
    for (size_t at = 0; at <= bytes.size + 8; at += 8) {
        uint64_t word = 0;
        if (at + 8 <= bytes.size) {
            __builtin_memcpy(&word, bytes.data + at, 8);
        } else if (at <= bytes.size) {
            for (size_t i = bytes.size; i > at; i--)
                word = word << 8 | (uint8_t)bytes.data[i - 1];
            word |= (uint64_t)bytes.size << 56;
        } else {
            v2 ^= 0xff;
            rounds = final_rounds;
        }
        v3 ^= word;
        for (int i = 0; i < rounds; i++) {
            v0 += v1;
            v2 += v3;
            v1 = rotate(v1, 13) ^ v0;
            v3 = rotate(v3, 16) ^ v2;
            v0 = rotate(v0, 32) + v3;
            v2 += v1;
            v1 = rotate(v1, 17) ^ v2;
            v3 = rotate(v3, 21) ^ v0;
            v2 = rotate(v2, 32);
        }
        v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
}

uint64_t map_hash(Slice key)
{
    return siphash(seed, key, 1, 3);
}

uint64_t siphash_2_4(const uint8_t key[16], Slice bytes)
{
    uint64_t secret[2];
    memcpy(secret, key, sizeof secret);
    return siphash(secret, bytes, 2, 4);
}

/* The link that holds the key's entry, or that would. */
static MapEntry **find_link(MapEntry **link, Slice key)
{
    for (uint64_t hash = map_hash(key); *link && !quick_equal((*link)->key, key); hash <<= 2)
        link = &(*link)->children[hash >> 62];
    return link;
}

void *map_find(const Map *map, Slice key)
{
    MapEntry *root = map->first;
    const MapEntry *const entry = *find_link(&root, key);
    return entry ? entry->value : NULL;
}

void *map_put(Map *map, Arena *arena, Slice key, size_t value_size)
{
    MapEntry **const link = find_link(&map->first, key);
    if (*link)
        return (*link)->value;

    Arena grown = *arena;
    MapEntry *const entry = ARENA_NEW(&grown, MapEntry, 1);
    void *const value = arena_zeroed(&grown, 1, value_size);
    if (!entry || !value || !arena_keep(&grown, &key))
        return NULL;
    *arena = grown;
    *entry = (MapEntry){.key = key, .value = value};
    if (map->last)
        map->last->next = entry;
    map->last = *link = entry;
    map->count++;
    return value;
}

bool map_first_sight(Map *map, Arena *arena, Slice key)
{
    const size_t before = map->count;
    const bool full = !map_put(map, arena, key, 0);
    arena_fell_short |= full;
    return full || map->count > before;
}
