/* Linked around the build that `make coverage` measures, which must be free to write its counts. */
#include <string.h>

enum { ARGUMENTS_MAX = 256 };

/* NOLINTBEGIN: the linker's and gcov's names. */
void __gcov_dump(void);
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
void __real__exit(int status);
void __wrap__exit(int status);

int __wrap_main(int argc, char **argv)
{
    static char flag[] = "--no-sandbox";
    char *arguments[ARGUMENTS_MAX] = {argv[0], flag};
    for (int i = 0; i < argc; i++) {
        if (strstr(argv[i], "-sandbox") || i + 3 > ARGUMENTS_MAX)
            return __real_main(argc, argv);
        arguments[i + 2] = argv[i + 1];
    }
    return __real_main(argc + 1, arguments);
}

/* The store's writer ends so. */
void __wrap__exit(int status)
{
    __gcov_dump();
    __real__exit(status);
}
/* NOLINTEND */
