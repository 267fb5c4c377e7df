/* What a path alone says about a file. */
#pragma once

#include "base/slice.h"

/* Where anyone may write, and so where intruders stage their files. Separated by spaces. */
#define STAGING_DIRECTORIES "/tmp /var/tmp /dev/shm /run/shm"

/* At any depth below one of them. */
bool place_is_staging(Slice path);

/* Whether one of the directories above the file has a name that `ls` hides. */
bool place_is_hidden(Slice path);
