#include "evidence/wire.h"

#include <errno.h>
#include <unistd.h>

bool wire_send(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent = write(descriptor, (const char *)bytes + done, size - done);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool wire_receive(int descriptor, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(descriptor, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}
