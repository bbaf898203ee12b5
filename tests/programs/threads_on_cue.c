/* Prints its pid, and again after each line that it reads, until the input ends. A line "stay N"
 * starts N threads that stay, "pass N" runs N that end at once, and SIGUSR1 starts one that stays.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sigset_t cue;

static void *pass(void *unused)
{
        return unused;
}

static void *stay(void *unused)
{
        pause();
        return unused;
}

static pthread_t begin(void *(*function)(void *))
{
        pthread_t thread;

        if (pthread_create(&thread, NULL, function, NULL) != 0)
                exit(1);
        return thread;
}

static void *answer_signals(void *unused)
{
        for (int number; sigwait(&cue, &number) == 0;)
                begin(stay);
        return unused;
}

int main(void)
{
        char line[32];

        sigaddset(&cue, SIGUSR1);
        pthread_sigmask(SIG_BLOCK, &cue, NULL);
        begin(answer_signals);
        while (printf("%d\n", (int)getpid()) > 0 && fflush(stdout) == 0 &&
               fgets(line, sizeof(line), stdin))
                for (long count = strtol(line + strlen("stay"), NULL, 10); count > 0; count--)
                        if (line[0] == 's')
                                begin(stay);
                        else
                                pthread_join(begin(pass), NULL);
        return 0;
}
