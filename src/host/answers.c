#include "host/answers.h"

Status host_answer(Host *host, Arena scratch, const char *question, Slice subject,
                   Answerer *answerer, const void *argument, Text *answer)
{
    (void)question;
    (void)subject;
    text_clear(answer);
    return answerer(host, scratch, argument, answer);
}
