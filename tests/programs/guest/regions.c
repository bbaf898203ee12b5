/* Takes its arguments as steps, and prints each failure of libpshwpc:
 *   init, start, suspend, reset, shutdown, stop=PREFIX, write=FILE  call that function
 *   read                      print each event's name and value
 *   inside=MS, outside=MS     compute in the function of that name
 *   touch=N                   cause N page faults
 *   plugin=FILE               have another thread load a library, and work in it
 *   thread, fork              take the steps up to "end" in a new thread, or a child
 *   cd=FOLDER, closeall       change the folder; close every descriptor above 2
 *   reopen, reopened          open descriptors 3 to 15 as sockets; check that all are, and unused
 *   unread                    check that the standard input is closed
 *   private                   set the umask to 077
 *   cue                       print the pid, and wait for input
 *   alone                     check that there is no child, and that none has ended */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pshwpc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

WORKER(inside)
WORKER(outside)

static char *page;
static volatile sig_atomic_t children_ended;

static void note_child(int number)
{
        children_ended = number;
}

__attribute__((noinline)) static void touch(long count)
{
        for (; count > 0; count--) {
                *(volatile char *)page = 1;
                madvise(page, 1, MADV_DONTNEED);
        }
}

static int print_values(void)
{
        long long values[256];
        char **names;
        int count;
        int code = ps_hwpc_read(values);

        if (code || (code = ps_hwpc_numevents(&count)) || (code = ps_hwpc_eventnames(&names)))
                return code;
        for (int i = 0; i < count; i++) {
                printf("%s %lld\n", names[i], values[i]);
                free(names[i]);
        }
        free(names);
        return 0;
}

static void *load(void *path)
{
        return dlsym(dlopen(path, RTLD_NOW), "enter");
}

static void *in_thread(void *(*routine)(void *), void *argument)
{
        pthread_t thread;

        CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
        pthread_join(thread, &argument);
        return argument;
}

#define IS(name) (strncmp(step, name, strlen(name)) == 0)

static int take_step(char *step)
{
        char *value = strchr(step, '=') ? strchr(step, '=') + 1 : NULL;
        long number = value ? strtol(value, NULL, 10) : 0;

        if (IS("inside") || IS("outside"))
                (IS("inside") ? inside : outside)((double)number);
        if (IS("touch"))
                touch(number);
        if (IS("plugin"))
                ((void (*)(double, void *))in_thread(load, value))(50, NULL);
        if (IS("cd="))
                CHECK(value && chdir(value) == 0);
        for (int fd = 3; IS("closeall") && fd < 1024; fd++)
                close(fd);
        for (int fd = 3; strcmp(step, "reopen") == 0 && fd < 16; fd += 2)
                CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0}) == 0);
        for (int fd = 3; IS("reopened") && fd < 16; fd++)
                CHECK(recv(fd, page, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
        if (IS("unread"))
                CHECK(fcntl(STDIN_FILENO, F_GETFD) < 0);
        if (IS("private"))
                umask(077);
        if (IS("cue") && printf("%d\n", (int)getpid()) > 0 && fflush(stdout) == 0)
                getchar();
        if (IS("alone"))
                CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD &&
                      !children_ended);
        return IS("init")       ? ps_hwpc_init()
               : IS("start")    ? ps_hwpc_start()
               : IS("suspend")  ? ps_hwpc_suspend()
               : IS("reset")    ? ps_hwpc_reset()
               : IS("shutdown") ? ps_hwpc_shutdown()
               : IS("stop")     ? ps_hwpc_stop(value)
               : IS("write")    ? ps_hwpc_xml_write(value)
               : IS("read")     ? print_values()
                                : 0;
}

static void *take_steps(void *first)
{
        for (char **step = first; *step && strcmp(*step, "end") != 0; step++) {
                int code = take_step(*step);

                if (code)
                        printf("%s: %d: %s\n", *step, code, ps_hwpc_error());
                if (strcmp(*step, "thread") == 0) {
                        in_thread(take_steps, step + 1);
                } else if (strcmp(*step, "fork") != 0) {
                        continue;
                } else if (fflush(stdout) == 0 && fork() == 0) {
                        take_steps(step + 1);
                        exit(0);
                } else {
                        wait(NULL);
                }
                while (strcmp(*step, "end") != 0)
                        step++;
        }
        return NULL;
}

int main(int argc, char **argv)
{
        page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        signal(SIGCHLD, note_child);
        take_steps(argv + (argc > 0));
        return 0;
}
