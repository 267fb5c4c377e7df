/* mitmdump with the lab's addon: the jail's only way out. */
#pragma once

#include "lab/profile/profile.h"

typedef struct {
    pid_t pid;         /* 0 if none was started. */
    int control;       /* Takes a jail's sockets, and word of a coming connection. */
    int log;           /* Gives a line of JSON for each thing that it sees. */
    Slice certificate; /* Of a CA that is made for this run. Its key is in memory only. */
} Proxy;

/* False if it does not come up, which it tells, or if a signal ends the wait. */
bool proxy_start(Proxy *proxy, const Profile *profile);

/* Asks it to listen where the server is about to connect. */
void proxy_expect(const Proxy *proxy, Slice address, int port);

/* The log stays open, to be read to its end. */
void proxy_stop(Proxy *proxy);
