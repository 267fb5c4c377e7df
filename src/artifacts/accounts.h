#pragma once

#include "host/scan.h"

#define ACCOUNT_FIELDS(X, R) \
    X(R, Slice, name, "The account") \
    X(R, Number, uid, "Its user id") \
    X(R, Number, gid, "Its primary group's id") \
    X(R, Slices, groups, "Its groups, the primary one first") \
    X(R, Slice, comment, "The full name or comment") \
    X(R, Slice, home, "Its home directory") \
    X(R, Slice, shell, "Its shell, exactly as written") \
    X(R, Flag, login_shell, "False if the shell is one that refuses logins, such as nologin") \
    X(R, Slice, source, "The file") \
    X(R, Number, line, "The line in it") \
    X(R, Hints, hints, "Reasons to look")
RECORD_DECLARE(Account, ACCOUNT_FIELDS, account_type);

void accounts_scan(Scan scan);
