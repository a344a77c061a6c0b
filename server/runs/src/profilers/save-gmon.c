/* Preloaded into a profiled program. glibc writes gmon.out only at exit, so a job that reaches
 * its time limit would leave nothing. Only programs linked with -pg call these two functions. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static const int stops[] = {SIGTERM, SIGINT, SIGXCPU};
enum { STOPS = sizeof stops / sizeof *stops };

static void (*write_gmon)(void);
static volatile int claimed, written;

void _mcleanup(void)
{
    sigset_t held, before;
    int i;
    sigemptyset(&held);
    for (i = 0; i < STOPS; i++)
        sigaddset(&held, stops[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    if (!__sync_lock_test_and_set(&claimed, 1)) {
        if (write_gmon)
            write_gmon();
        written = 1;
    }
    /* Another thread is writing, and the process must not end before it has. */
    while (!written)
        usleep(1000);
    pthread_sigmask(SIG_SETMASK, &before, 0);
}

static void save_and_stop(int number)
{
    _mcleanup();
    signal(number, SIG_DFL);
    raise(number);
}

/* A forked child holds a copy of its parent's samples, and takes none of its own. */
static void write_nothing(void)
{
    claimed = written = 1;
}

void __monstartup(unsigned long low, unsigned long high)
{
    void (*start)(unsigned long, unsigned long);
    int i;
    *(void **)&start = dlsym(RTLD_NEXT, "__monstartup");
    *(void **)&write_gmon = dlsym(RTLD_NEXT, "_mcleanup");
    start(low, high);
    pthread_atfork(0, 0, write_nothing);
    for (i = 0; i < STOPS; i++)
        if (signal(stops[i], save_and_stop) == SIG_IGN)
            signal(stops[i], SIG_IGN);
}
