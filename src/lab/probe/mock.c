#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lab/probe/probe.h"

int mock_listen(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = must(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
    must(bind(listener, (void *)&address, size), "cannot listen on loopback");
    must(listen(listener, 16) | getsockname(listener, (void *)&address, &size), "listen");
    *port = ntohs(address.sin_port);
    return listener;
}

static void answer(int client, int elsewhere)
{
    static const char padding[64 * KIB];
    char request[4 * KIB];
    const ssize_t size = read(client, request, sizeof request);
    if (size <= 0)
        return;
    const Slice text = {request, (size_t)size};
    const Slice extra = {padding, slice_contains(text, S(" /large ")) ? sizeof padding : 0};
    TEXT_LOCAL(head, 256);
    if (slice_contains(text, S(" /redirect ")))
        text_format(&head, "HTTP/1.1 302 Found\r\nLocation: http://127.0.0.1:%d/\r\n", elsewhere);
    else
        text_add(&head, S("HTTP/1.1 200 OK\r\n"));
    text_format(&head, "Connection: close\r\nContent-Length: %zu\r\n\r\n" MOCK_ANSWER,
                strlen(MOCK_ANSWER) + extra.size);
    if (write_all(client, text_slice(&head)))
        write_all(client, extra);
}

pid_t mock_serve(int listener, int elsewhere)
{
    const pid_t child = must(fork(), "fork");
    if (child) {
        close(listener);
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    for (int client = 0; (client = accept(listener, NULL, NULL)) >= 0; close(client))
        answer(client, elsewhere);
    _exit(0);
}
