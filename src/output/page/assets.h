#pragma once

#include "base/arena.h"

/* The page's style sheet and script, unpacked into the arena. False when that is full. */
bool page_assets(Arena *arena, Slice *style, Slice *script);
